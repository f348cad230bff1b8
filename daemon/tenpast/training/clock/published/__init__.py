"""The method of Song et al. (2016), which the engine replaced stage by stage. `eval` measures against it."""
