"""Schomaker's map of velocity-based strokes, whose cells give a descriptor of handwriting."""
