"""Score-based generation of images under a Hurst schedule."""
