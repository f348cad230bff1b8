"""Simulation, fitting and evaluation. The live path never imports this."""
