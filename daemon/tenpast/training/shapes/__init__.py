"""Simulating, fitting and measuring the `shapes` mode."""
