"""Pens in software, for the demo and for testing drivers. They are only as right as the layouts."""
