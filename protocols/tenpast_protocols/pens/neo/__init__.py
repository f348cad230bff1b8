"""NeoLAB Neo smartpens, protocol 2."""
