"""The $1 recognizer of Wobbrock, Wilson and Li (2007), with the paper's constants."""

import math

import numpy as np

from tenpast.geometry.jit import Array, inner, kernel
from tenpast.geometry.numbers import TINY, unit

POINTS = 64
_SWEEP, _PRECISION = math.radians(45), math.radians(2)
_GOLDEN = (math.sqrt(5) - 1) / 2
_HALF_DIAGONAL = math.sqrt(2) / 2


@kernel
def normalise(path: Array) -> tuple[Array, complex, float]:
    """Turn a resampled path to its indicative angle, scale it to the unit square, and centre it.

    Returns rows of x and y, the turn, and the ratio of the shorter side to the longer before scaling.
    """
    centroid = 0j
    for point in path:
        centroid += point / POINTS
    spin = unit(centroid - path[0] + TINY).conjugate()
    left = right = top = bottom = 0.0
    for point in path:
        turned = (point - centroid) * spin
        left, right = min(left, turned.real), max(right, turned.real)
        top, bottom = min(top, turned.imag), max(bottom, turned.imag)
    width, height = right - left + TINY, bottom - top + TINY
    outline = np.empty((2, POINTS), np.float32)
    for i in range(POINTS):
        turned = (path[i] - centroid) * spin
        outline[0, i], outline[1, i] = turned.real / width, turned.imag / height
    return outline, spin, min(width, height) / max(width, height)


@kernel
def scores(outline: Array, templates: Array) -> Array:
    """The score against each template, 1 at best, at the angle that a golden section search finds."""
    found = np.empty(len(templates), np.float32)
    for index in range(len(templates)):
        template, low, high = templates[index], -_SWEEP, _SWEEP
        a, b = high - _GOLDEN * (high - low), low + _GOLDEN * (high - low)
        at_a, at_b = _distance(outline, template, a), _distance(outline, template, b)
        while high - low > _PRECISION:
            if at_a < at_b:
                high, b, at_b = b, a, at_a
                a = high - _GOLDEN * (high - low)
                at_a = _distance(outline, template, a)
            else:
                low, a, at_a = a, b, at_b
                b = low + _GOLDEN * (high - low)
                at_b = _distance(outline, template, b)
        found[index] = 1 - min(at_a, at_b) / _HALF_DIAGONAL
    return found


@inner
def _distance(outline: Array, template: Array, angle: float) -> float:
    cos, sin, total = np.float32(math.cos(angle)), np.float32(math.sin(angle)), np.float32(0)
    for i in range(POINTS):
        dx = outline[0, i] * cos - outline[1, i] * sin - template[0, i]
        dy = outline[0, i] * sin + outline[1, i] * cos - template[1, i]
        total += np.sqrt(dx * dx + dy * dy)
    return float(total) / POINTS
