"""Paths as a hand draws them."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tenpast.training.simulation.dice import Dice

Curve = NDArray[np.complex128]


def toward(hour: float) -> complex:
    """The unit step from the centre to an hour's place."""
    return complex(-1j * np.exp(1j * np.pi * hour / 6))


def bounds(curves: Sequence[Curve]) -> tuple[complex, complex]:
    """The middle of the box around the curves, and its width and height."""
    points = np.concatenate(curves)
    low, high = complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())
    return (low + high) / 2, high - low


def length(curve: Curve) -> float:
    return float(np.abs(curve[1:] - curve[:-1]).sum())


def stretched(curve: Curve, count: int) -> Curve:
    """The same curve in `count` points, at the same pace."""
    places = np.arange(count) * ((len(curve) - 1) / (count - 1))
    return np.asarray(np.interp(places, np.arange(len(curve)), curve))


def spline(knots: Sequence[complex] | Curve) -> Curve:
    """A smooth curve through the knots. A repeated knot makes a corner."""
    return _catmull_rom(len(knots)) @ np.asarray(knots, dtype=np.complex128)


def polyline(dice: Dice, corners: Sequence[complex], wobble: float = 0.02) -> Curve:
    """Nearly straight lines from corner to corner."""
    knots = [corners[0]]
    for end in corners[1:]:
        start = knots[-1]
        knots += [(start + end) / 2 + dice.offset(wobble * abs(end - start)), end, end]
    return spline(knots)


def loops(dice: Dice, turns: float, shrink: float = 0.0, wobble: float = 0.1) -> Curve:
    """Rounds of radius 1, winding inwards by `shrink`."""
    progress = np.linspace(0, 1, 2 + int(7 * turns))
    angles = dice.uniform(0, 2 * np.pi) + dice.sign() * 2 * np.pi * turns * progress
    return spline((1 - shrink * progress) * np.exp(1j * angles) + dice.offsets(wobble, len(angles)))


def zigzag(dice: Dice, passes: int, wobble: float = 0.15) -> Curve:
    """Up and down across the square from -1-1j to 1+1j."""
    corners = np.linspace(-1, 1, passes + 1) + 1j * (-1.0) ** np.arange(passes + 1)
    return spline(np.repeat(corners + dice.offsets(wobble, passes + 1), dice.choice((1, 2))))


def warped(dice: Dice, curves: Sequence[Curve], amount: float) -> list[Curve]:
    """Bend ink of about unit size by one smooth random field."""
    waves, pushes = dice.offsets(2.6, 3), dice.offsets(amount, 3)
    phases = np.array([dice.uniform(0, 2 * np.pi) for _ in waves])
    return [curve + np.sin((curve[:, None] * waves).real + phases) @ pushes for curve in curves]


def squeezed(curve: Curve, width: float, height: float = 1.0) -> Curve:
    return curve.real * width + 1j * height * curve.imag


@cache
def _catmull_rom(knots: int) -> Curve:
    position = np.linspace(0, knots - 1, 5 * (knots - 1) + 1)
    span, u = np.divmod(position, 1)
    weights = (
        -(u**3) + 2 * u**2 - u,
        3 * u**3 - 5 * u**2 + 2,
        -3 * u**3 + 4 * u**2 + u,
        u**3 - u**2,
    )
    basis = np.zeros((len(position), knots), dtype=np.complex128)
    for shift, weight in enumerate(weights, start=-1):
        basis[np.arange(len(position)), np.clip(span.astype(int) + shift, 0, knots - 1)] += weight / 2
    return basis
