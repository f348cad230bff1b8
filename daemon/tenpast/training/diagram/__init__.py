"""Simulating, fitting and measuring diagram models."""
