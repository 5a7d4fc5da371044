"""One module per figure. Its `draw` takes saved tables and returns a Figure."""
