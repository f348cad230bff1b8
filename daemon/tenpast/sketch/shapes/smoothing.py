"""A moving average that stops short of points that are far away, and so spares quick turns."""

import math

import numpy as np

from tenpast.geometry.jit import Array, inner


@inner
def squared(point: complex) -> float:
    return point.real * point.real + point.imag * point.imag


@inner
def rms_gap(path: Array, other: Array) -> float:
    total = 0.0
    for i in range(len(path)):
        total += squared(path[i] - other[i])
    return math.sqrt(total / len(path))


@inner
def smooth(path: Array, span: float, reach: float, restore: float) -> Array:
    """Average over neighbours within `span` points and a distance of `reach`.

    Averaging shrinks curves, so `restore` of what it took away is averaged in turn, and put back.
    """
    smoothed = _average(path, path, span, reach)
    taken = np.empty(len(path), np.complex128)
    for i in range(len(path)):
        taken[i] = path[i] - smoothed[i]
    taken = _average(taken, path, span, reach)
    for i in range(len(path)):
        smoothed[i] += restore * taken[i]
    return smoothed


@inner
def _average(values: Array, path: Array, span: float, reach: float) -> Array:
    count, falloff = len(path), 1 / (reach * reach)
    means = np.empty(count, np.complex128)
    for i in range(count):
        x = y = total = 0.0
        for j in range(max(i - int(span), 0), min(i + int(span) + 1, count)):
            soon = 1 - (j - i) * (j - i) * (1 / (span * span))
            weight = soon * soon * max(1 - squared(path[j] - path[i]) * falloff, 0.0)
            x += weight * values[j].real
            y += weight * values[j].imag
            total += weight
        means[i] = complex(x / total, y / total)
    return means
