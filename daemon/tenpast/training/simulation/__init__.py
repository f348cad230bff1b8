"""The parts of a simulated clock. Points are complex numbers, and a dial has radius 1."""
