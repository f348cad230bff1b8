"""Diagrams drawn from coordinates, with none of the simulator's code."""

from itertools import pairwise

import numpy as np

from tenpast import Drawing, Stroke, Symbol


def path(*corners):
    steps = [np.linspace(a, b, 8 + int(abs(b - a) / 6), endpoint=False) for a, b in pairwise(corners)]
    return np.concatenate([*steps, corners[-1:]]).astype(complex)


def ring(centre, across, down=None):
    turn = np.linspace(0, 2.05 * np.pi, 50)
    return centre - across * np.sin(turn) - 1j * (down or across) * np.cos(turn)


def box(centre, width=45, height=30):
    return path(
        *(centre + complex(x * width, y * height) for x, y in ((-1, -1), (-1, 1), (1, 1), (1, -1), (-1, -1)))
    )


def arrow(tail, tip):
    back = 18 * (tail - tip) / abs(tail - tip)
    return [path(tail, tip), path(tip + back * (1 + 0.6j), tip, tip + back * (1 - 0.6j))]


def teeth(start, count=6):
    return [start, *(start + 6 + 12 * k + 15j * (-1) ** k for k in range(count)), start + 12 * count]


def strokes(curves, seed=0):
    chance = np.random.default_rng(seed)
    return [Stroke(*(np.array([c.real, c.imag]) + chance.normal(0, 0.25, (2, len(c))))) for c in curves]


def stick_figure(seed):
    """Any pose within reason, with gaps or overshoots at every joint, some broken limbs, and clutter."""
    chance = np.random.default_rng(seed)
    between = chance.uniform

    def limb(joint, side, degrees, length):
        way = 1j * np.exp(-1j * side * np.radians(between(*degrees)))
        start = joint + way * between(-8, 8) + complex(*chance.normal(0, 1.5, 2))
        middle = joint + way * length / 2
        end = middle + way * length / 2 * np.exp(1j * between(-0.7, 0.7) * (between() < 0.4))
        if between() < 0.15:
            return [path(start, middle - 3 * way), path(middle + 3 * way, end)]
        return [path(start, middle, end)]

    radius, shoulder = between(18, 35), 1j * between(10, 40)
    parts = [
        ("head", [ring(-1j * radius, radius)]),
        ("torso", [path(1j * between(-8, 8), 100j + 1j * between(-8, 8))]),
        *(("arm", limb(shoulder, side, (40, 125), between(45, 80))) for side in (1, -1)),
        *(("leg", limb(100j, side, (12, 50), between(60, 100))) for side in (1, -1)),
    ]
    parts = [parts[k] for k in chance.permutation(6)] if between() < 0.3 else parts
    for _ in range(chance.integers(1, 6)):
        place = complex(between(-120, 120), between(-70, 200))
        corners = place + chance.normal(0, 22, (chance.integers(2, 5), 2)) @ [1, 1j]
        stray = ring(place, between(6, 25)) if between() < 0.2 else path(*corners)
        parts.insert(chance.integers(len(parts) + 1), ("other", [stray]))
    curves, symbols, lean = [], [], np.exp(1j * between(-0.25, 0.25))
    for kind, own in parts:
        symbols.append(Symbol(kind, tuple(range(len(curves), len(curves) + len(own)))))
        curves += [curve * lean for curve in own]
    return Drawing(f"figure-{seed}", tuple(strokes(curves, seed)), symbols=tuple(symbols))
