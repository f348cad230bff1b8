"""Ink as complex numbers, turned upright. Bearings are degrees clockwise from 12 o'clock."""

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tenpast_protocols.symbols import Symbol

Points = NDArray[np.complex128]


class Unmeasurable(Exception):
    """Its message is the reason that users see in place of a value."""


@dataclass(eq=False)
class Mark:
    """A symbol with its ink."""

    symbol: Symbol
    curves: dict[int, Points]

    @property
    def value(self) -> int:
        return self.symbol.value or 0

    @cached_property
    def points(self) -> Points:
        return np.concatenate(list(self.curves.values()))

    @property
    def middle(self) -> complex:
        return self._box[0]

    @property
    def span(self) -> complex:
        return self._box[1]

    @cached_property
    def _box(self) -> tuple[complex, complex]:
        return box(self.points)


def strokes_of(marks: Iterable[Mark]) -> list[int]:
    return sorted({stroke for mark in marks for stroke in mark.curves})


def box(points: Points) -> tuple[complex, complex]:
    """The middle, and the width and height."""
    low, high = complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())
    return (low + high) / 2, high - low


def length(curve: Points) -> float:
    return float(np.abs(curve[1:] - curve[:-1]).sum())


def evenly(curve: Points, count: int) -> Points:
    """Points at equal distances along the curve, so that where the pen lingered weighs no more."""
    along = np.concatenate([[0], np.abs(curve[1:] - curve[:-1]).cumsum()])
    return np.asarray(
        np.interp(np.arange(count) * (along[-1] / max(count - 1, 1)), along, curve), np.complex128
    )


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
