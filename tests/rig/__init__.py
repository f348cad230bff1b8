"""Daemons, subscribers and pens that the tests and benchmarks share."""
