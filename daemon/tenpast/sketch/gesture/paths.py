"""A gesture's ink as evenly spaced points, and how it looks."""

from collections.abc import Iterable

import numpy as np

from tenpast.geometry.appearance import FEATURES, describe
from tenpast.geometry.jit import Array, kernel
from tenpast.geometry.polyline import resample
from tenpast.sketch.gesture.dollar import POINTS
from tenpast_protocols.ink import Stroke

Paths = Array
"""A row of `POINTS` complex points for each stroke."""

# Few strokes are drawn square to this heading, so it seldom points two writings of a stroke opposite ways.
_ONWARD = np.exp(1.15j).conjugate()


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
def features(paths: Paths) -> Array:
    """Several strokes are first put in a standard order and direction, so that neither matters."""
    count = len(paths)
    places = np.zeros(count)
    for k in range(count):
        for i in range(POINTS):
            places[k] += (paths[k, i] * _ONWARD).real
    standard = np.empty((count, POINTS), np.complex128)
    for k in range(count):
        rank = 0
        for other in range(count):
            rank += places[other] < places[k] or (places[other] == places[k] and other < k)
        backwards = count > 1 and ((paths[k, -1] - paths[k, 0]) * _ONWARD).real < 0
        for i in range(POINTS):
            standard[rank, i] = paths[k, POINTS - 1 - i if backwards else i]
    row = np.zeros(FEATURES, np.float32)
    describe(standard, row)
    return row
