"""Fitting and measuring the clock's model."""
