"""Ink as complex numbers, turned upright. Bearings are degrees clockwise from 12 o'clock."""

import cmath
import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from tenpast.geometry.jit import kernel
from tenpast_protocols.symbols import Symbol

Points = NDArray[np.complex128]


class Unmeasurable(Exception):
    """Its message is the reason that users see in place of a value."""


class Mark:
    """A symbol with its ink, of which there must be some."""

    def __init__(self, symbol: Symbol, curves: dict[int, Points]) -> None:
        self.symbol, self.curves, self.value = symbol, curves, symbol.value or 0
        first, *rest = curves.values()
        self.points = np.concatenate([first, *rest]) if rest else first
        self.middle, self.span = box(self.points)


def strokes_of(marks: Iterable[Mark]) -> list[int]:
    return sorted({stroke for mark in marks for stroke in mark.curves})


@kernel
def box(points: Points) -> tuple[complex, complex]:
    """The middle, and the width and height."""
    low = high = points[0]
    for point in points:
        low = complex(min(low.real, point.real), min(low.imag, point.imag))
        high = complex(max(high.real, point.real), max(high.imag, point.imag))
    return (low + high) * 0.5, high - low


@kernel
def length(curve: Points) -> float:
    total = 0.0
    for index in range(1, len(curve)):
        total += abs(curve[index] - curve[index - 1])
    return total


def evenly(curve: Points, count: int) -> Points:
    """Points at equal distances along the curve, so that where the pen lingered weighs no more."""
    points = np.empty(count, np.complex128)
    _walk(curve, length(curve) / max(count - 1, 1), points)
    return points


@kernel
def _walk(curve: Points, pace: float, points: Points) -> None:
    placed, along = 0, 0.0
    for index in range(1, len(curve)):
        step = curve[index] - curve[index - 1]
        size = abs(step)
        while placed < len(points) and placed * pace < along + size:
            points[placed] = curve[index - 1] + step * ((placed * pace - along) / size)
            placed += 1
        along += size
    for index in range(placed, len(points)):
        points[index] = curve[-1]


def nearest(points: Points, to: complex) -> complex:
    return complex(points[np.abs(points - to).argmin()])


def furthest(points: Points, away_from: complex) -> complex:
    return complex(points[np.abs(points - away_from).argmax()])


def bearing(direction: complex) -> float:
    return math.degrees(cmath.phase(1j * direction)) % 360


def turn(start: float, end: float) -> float:
    """The short way from one bearing to another, positive if clockwise."""
    return (end - start + 180) % 360 - 180


def widest_gap(bearings: Iterable[float]) -> float:
    ordered = sorted(bearings)
    return float(np.diff([*ordered, ordered[0] + 360]).max())
