"""Hands, their arrowheads and the dot where they meet."""

from itertools import pairwise

import numpy as np

from tenpast.training.simulation.curves import (
    Curve,
    loops,
    polyline,
    spline,
    squeezed,
    toward,
    warped,
    zigzag,
)
from tenpast.training.simulation.dice import Dice
from tenpast.training.simulation.marks import Mark, Trace


def centre(dice: Dice, hub: complex) -> list[Trace]:
    size = min(dice.about(0.028, 0.55), 0.1)
    curves = []
    for _ in range(dice.weighted({1: 82, 2: 14, 3: 4})):
        style = dice.weighted({"ring": 4, "coil": 5, "hatched": 1, "tap": 1})
        if style == "tap":
            curve = dice.offsets(0.12, dice.randint(2, 5))
        elif style == "hatched":
            curve = zigzag(dice, dice.randint(3, 9), 0.3)
        else:
            turns = dice.uniform(0.85, 1.5) if style == "ring" else dice.uniform(1.8, 6)
            curve = loops(dice, turns, dice.uniform(0, 0.8) * (style == "coil"), 0.15)
        curves.append(hub + size * (squeezed(curve, dice.about(1, 0.2)) + dice.offset(0.2)))
    return Mark("centre").drawn_as(curves)


class HandStyle:
    """One person's way of drawing hands. Shapes are made along the real axis, from 0 to the tip."""

    def __init__(self, dice: Dice, hub: complex) -> None:
        self._dice, self._hub = dice, hub
        self._shaft = dice.weighted({"line": 62, "retraced": 16, "again": 10, "double": 9, "outline": 6})
        self._head = dice.weighted(
            {"none": 33, "vee": 30, "barbs": 11, "triangle": 15, "filled": 11, "scrawl": 6}
        )
        self._head_size = dice.about(0.115, 0.35)
        self._joined = dice.weighted({0.03: 7, 0.85: 2})
        self._inward = dice.weighted({0.05: 7, 0.6: 3})
        self._clearance = dice.weighted({0.0: 5, 0.04: 3, 0.09: 1.5, 0.2: 0.6, -0.1: 0.5})
        self._roughness = dice.about(0.04, 0.5)
        self._fussiness = dice.weighted({0.04: 6, 0.3: 2, 0.6: 1})

    def hand(self, mark: Mark, tip: complex) -> list[Trace]:
        dice = self._dice
        reach = abs(tip - self._hub)
        shaft, size = self._shafts(reach), 1.5 * self._head_size
        head = [(curve - reach) / size for curve in self._heads(reach)]
        head = [reach + size * curve for curve in warped(dice, head, self._roughness)]
        if head and dice.chance(self._joined):
            shaft[-1] = np.concatenate([shaft[-1], head.pop(0)])
        elif dice.chance(self._inward):
            shaft[0] = shaft[0][::-1]
        curves = shaft + head if dice.chance(0.95) else head + shaft
        while dice.chance(self._fussiness):
            curves.append(self._touch_up(dice.choice(shaft + 2 * head)))
        if dice.chance(0.03 + self._fussiness / 3):
            false_start = (
                dice.choice(shaft[0][[0, 0, -1]])
                + dice.offsets(0.004, 3)
                + np.arange(3) * dice.about(0.006, 1)
            )
            curves.insert(dice.choice((0, 0, len(curves))), false_start)
        return mark.drawn_as(self._placed(curves, tip))

    def both(self, marks: tuple[Mark, Mark], tips: tuple[complex, complex]) -> list[Trace]:
        """Two hands in one stroke, from tip to tip through the hub."""
        dice = self._dice
        corners = [tips[0], self._hub, tips[1]]
        if dice.chance(0.25):
            corners = [
                point + dice.offset(0.012) for tip in tips for point in [self._hub, tip] * dice.randint(1, 3)
            ]
        traces = [Trace(polyline(dice, corners), marks)]
        for mark, tip in zip(marks, tips, strict=True):
            traces += mark.drawn_as(self._placed(self._heads(abs(tip - self._hub)), tip))
        return traces

    def strike_out(self, tip: complex) -> list[Trace]:
        dice, reach = self._dice, abs(tip - self._hub)
        width = dice.about(0.05, 0.3)
        if dice.chance(0.6):
            curves = [reach * 0.55 + squeezed(zigzag(dice, dice.randint(6, 22), 0.06), reach * 0.45, width)]
        else:
            slope = width * (1j + dice.gauss(0, 0.5))
            places = np.linspace(0.3, 0.9, dice.randint(2, 8)) * reach
            curves = [polyline(dice, [x - slope + dice.offset(0.015), x + slope], 0.08) for x in places]
        return Mark("crossout").drawn_as(self._placed(curves, tip))

    def _touch_up(self, curve: Curve) -> Curve:
        """Some of a line, gone over again."""
        dice = self._dice
        start = dice.choice((0, dice.randrange(len(curve) - 2)))
        part = curve[start : dice.choice((len(curve), dice.randint(start + 2, len(curve))))]
        passes = [part[:: (-1) ** i] + dice.offset(0.01) for i in range(dice.choice((1, 1, 2, 3)))]
        return np.concatenate(passes)[:: dice.sign()]

    def _placed(self, curves: list[Curve], tip: complex) -> list[Curve]:
        heading = (tip - self._hub) / abs(tip - self._hub)
        return [self._hub + heading * curve for curve in curves]

    def _shafts(self, reach: float) -> list[Curve]:
        dice = self._dice
        root = min(self._clearance, reach / 3) + dice.offset(0.015)
        side = 1j * min(dice.about(0.03, 0.5), reach / 6)
        if self._shaft == "retraced":
            ends = [(root, reach)[i % 2] + dice.offset(0.014) for i in range(dice.randint(3, 9))]
            return [polyline(dice, ends, 0.012)]
        if self._shaft == "again":
            return [
                polyline(
                    dice, [root + reach * dice.choice((0, 0, 0.3, 0.6)) * (i > 0), reach + dice.offset(0.02)]
                )
                for i in range(dice.randint(2, 4))
            ]
        if self._shaft == "double":
            taper = dice.choice((0, 1))
            return [polyline(dice, [root + edge, reach + edge * taper]) for edge in (side, -side)]
        if self._shaft == "outline":
            blunt = dice.choice((0.1, 1))
            return [polyline(dice, [root + side, reach + side * blunt, reach - side * blunt, root - side])]
        return [polyline(dice, [root, reach], dice.about(0.018, 0.5))]

    def _heads(self, reach: float) -> list[Curve]:
        dice = self._dice
        if self._head == "none" or dice.chance(0.05):
            return []
        size = min(self._head_size * dice.about(1, 0.25), reach * 0.7)
        tip = reach + size * (
            dice.offset(0.14) + dice.choice((0, 0, 0.2, 0.4, 0.7 * (self._head == "triangle")))
        )
        aim, flare = dice.gauss(0, 0.2), dice.sign() * dice.uniform(0.35, 1.1)
        left, right = (tip - size * dice.about(1, 0.25) * np.exp(1j * (aim + s * flare)) for s in (1, -1))
        if self._head == "scrawl":
            blot = (left + right + 2 * tip) / 4
            knots = [
                [*dice.sample((left, tip, right, blot), dice.randint(2, 4))]
                for _ in range(dice.randint(1, 4))
            ]
            return [spline(np.array(path) + dice.offsets(0.2 * size, len(path))) for path in knots]
        if self._head == "barbs":
            return [polyline(dice, [tip, barb][:: dice.choice((1, 1, -1))], 0.06) for barb in (left, right)]
        if self._head == "vee":
            if dice.chance(0.2):
                return [spline([left, tip, right])]
            return [polyline(dice, [tip] * dice.chance(0.2) + [left, tip, right], 0.06)]
        corners = [left, tip, right, left, tip, right][dice.randint(0, 2) :][:4]
        curves = [polyline(dice, corners, 0.06)]
        if dice.chance(0.3):
            curves = [polyline(dice, corners[:3], 0.06), polyline(dice, corners[2:], 0.06)][:: dice.sign()]
        elif dice.chance(0.2):
            curves = [polyline(dice, side, 0.06) for side in pairwise(corners)]
        if self._head == "filled":
            fill = [
                corner + dice.offset(0.18 * size) for corner in dice.choices(corners, k=dice.randint(4, 12))
            ]
            curves.append(polyline(dice, fill))
            if dice.chance(0.6):
                curves = [np.concatenate(curves)]
        return curves


def set_hands(
    dice: Dice, hub: complex, places: dict[int, complex], count: int, errors: set[str]
) -> list[Trace]:
    """Draw `count` hands, each aimed at a numeral in `places` or, failing that, at its hour."""
    style = HandStyle(dice, hub)
    hours = dice.choice(
        ([11, 2], [11, 10], [8, 4], dice.sample(range(1, 13), 2), dice.sample(range(1, 13), 2))
    )
    hours = [11, 2] if "plain" in errors else hours
    hours = [*hours, *dice.sample([hour for hour in range(1, 13) if hour not in hours], 3)]
    longest = min(dice.about(0.7, 0.25), 1.12)
    reaches = (longest * dice.uniform(0.4, 0.95), longest, longest * 1.05, longest * 0.9, longest)
    tips = []
    for hour, reach in zip(hours, reaches, strict=True):
        aim = places.get(hour, 0.8 * toward(hour)) - hub
        tips.append(
            hub + aim / abs(aim) * min(max(abs(aim), 0.5), 0.9) * reach * np.exp(1j * dice.gauss(0, 0.06))
        )
    roles = ("hour", "minute", "second", None) if count > 1 else (None,)
    marks = [Mark("hand", hand=role, points_at=hour) for role, hour in zip(roles, hours, strict=False)][
        :count
    ]
    if count == 2 and dice.chance(0.1):
        traces = style.both((marks[0], marks[1]), (tips[0], tips[1]))
    else:
        hands = [style.hand(mark, tip) for mark, tip in zip(marks, tips, strict=False)]
        hands[:2] = hands[:2][:: dice.choice((1, 1, -1))]
        traces = [trace for hand in hands for trace in hand]
        if dice.chance(0.2):
            traces = [hand[0] for hand in hands] + [trace for hand in hands for trace in hand[1:]]
    if "mended_hand" in errors:
        mistake = style.hand(Mark("hand", replaced=True), tips[-1])
        struck = style.strike_out(tips[-1])
        traces = mistake + (struck + traces if dice.chance(0.6) else traces + struck)
    return traces
