"""One module per ink file format."""
