"""Transports that carry pen bytes, and emulated pens that produce them."""
