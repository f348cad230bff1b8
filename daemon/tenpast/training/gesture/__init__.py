"""Fitting and measuring the gesture mode."""
