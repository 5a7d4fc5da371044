"""One file per model. The name of the file is the name of the model."""
