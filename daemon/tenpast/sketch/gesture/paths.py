"""A gesture's ink as evenly spaced points."""

from collections.abc import Iterable

import numpy as np

from tenpast.geometry.jit import Array, kernel
from tenpast.geometry.polyline import resample
from tenpast_protocols.ink import Stroke

POINTS = 64  # as in $1
Paths = Array
"""A row of `POINTS` complex points for each stroke."""


def paths_of(strokes: Iterable[Stroke]) -> Paths:
    return np.array([trace(stroke.x, stroke.y) for stroke in strokes if len(stroke)])


@kernel
def trace(x: Array, y: Array) -> Array:
    even_x, even_y, path = np.empty(POINTS), np.empty(POINTS), np.empty(POINTS, np.complex128)
    resample(x, y, 0j, 1 + 0j, even_x, even_y)
    for i in range(POINTS):
        path[i] = complex(even_x[i], even_y[i])
    return path


@kernel
def extent(path: Array) -> tuple[float, float, float, float]:
    """Left, top, right and bottom."""
    left = right = path[0].real
    top = bottom = path[0].imag
    for point in path:
        left, right = min(left, point.real), max(right, point.real)
        top, bottom = min(top, point.imag), max(bottom, point.imag)
    return left, top, right, bottom
