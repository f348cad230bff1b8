"""Which numerals a person writes, where, in what order, and how they are corrected."""

from dataclasses import dataclass

import numpy as np

from tenpast.training.simulation.curves import (
    Curve,
    bounds,
    loops,
    polyline,
    squeezed,
    toward,
    zigzag,
)
from tenpast.training.simulation.dice import Dice
from tenpast.training.simulation.face import Face
from tenpast.training.simulation.handwriting import Handwriting
from tenpast.training.simulation.marks import Mark, Trace

QUARTERS = ([12, 3, 6, 9], [12, 6, 3, 9], [12, 6, 9, 3], [3, 6, 9, 12], [12, 6], [12, 1, 2, 3, 6, 9])


@dataclass
class Entry:
    value: int
    hour: float


def plan(dice: Dice, errors: set[str]) -> list[Entry]:
    """The numerals in writing order."""
    values = list(range(1, 13))
    if "past_twelve" in errors:
        values = list(range(1, dice.choice((13, 14, 15, 18, 23, 24, 24)) + 1))
    elif "twenty_four_hours" in errors:
        values = list(range(13, 25))
    if "repeated" in errors and dice.chance(0.5):
        index = dice.randrange(len(values))
        values.insert(index, values[index])
    if "missing" in errors and dice.chance(0.3):
        del values[dice.randrange(len(values))]
    entries = [
        Entry(value, hour) for value, hour in zip(values, _hours(dice, len(values), errors), strict=True)
    ]
    first = dice.choice(QUARTERS) if dice.chance(0.45) else dice.weighted({(12,): 4, (): 1})
    if len(values) > 13:
        first = ()
    backwards = dice.chance(0.02)
    entries.sort(key=lambda e: first.index(e.value) if e.value in first else 50 + (-1) ** backwards * e.value)
    if dice.chance(0.12):
        entries.insert(dice.randrange(len(entries)), entries.pop(dice.randrange(len(entries))))
    if dice.chance(0.02):
        dice.shuffle(entries)
    return _mistaken(dice, entries, errors)


def _hours(dice: Dice, count: int, errors: set[str]) -> list[float]:
    hours = np.arange(1, count + 1) * 12 / count
    drift = dice.about(0.14, 0.5) * (2 if "spacing" in errors else 1)
    hours += drift * np.sin(np.pi * hours / 12) * dice.gauss(0, 1.5)
    hours += drift * np.sin(np.pi * hours / 6) * dice.gauss(0, 1)
    hours += dice.offsets(dice.about(0.095, 0.35) * 12 / count, count).real
    if "crowded" in errors:
        if dice.chance(0.5):
            hours[-1] -= 12
        hours = hours * dice.choice((0.5, dice.uniform(0.42, 0.8))) + dice.choice(
            (0, 0, 0, 6, dice.uniform(0, 12))
        )
    if dice.chance(0.05):
        hours += dice.choice((-1, -1, 1, dice.gauss(0, 0.7)))
    return list(-hours if "counter_clockwise" in errors else hours)


def _mistaken(dice: Dice, entries: list[Entry], errors: set[str]) -> list[Entry]:
    if "order" in errors:
        for _ in range(dice.choice((1, 1, 2))):
            one = dice.choice(entries)
            neighbours = [entry for entry in entries if abs(entry.value - one.value) == 1]
            other = dice.choice(neighbours if neighbours and dice.chance(0.5) else entries)
            if dice.chance(0.5):
                one.value, other.value = other.value, one.value
            else:
                one.hour, other.hour = other.hour, one.hour
    if "repeated" in errors:
        index = dice.randrange(len(entries))
        entries[index].value = dice.choice((entries[index - 1], dice.choice(entries))).value
    if "substitution" in errors:
        dice.choice(entries).value = dice.choice((0, dice.randint(0, 24), dice.randint(1, 12)))
    if "zero_for_twelve" in errors:
        entries = [Entry(entry.value % 12, entry.hour) for entry in entries]
    if "quarters_only" in errors:
        entries = [entry for entry in entries if entry.value % 3 == 0]
    if "missing" in errors:
        kept = dice.weighted({0.92: 6, 0.75: 3, 0.45: 1})
        entries = [entry for entry in entries if dice.chance(kept)]
    return entries


class Ring:
    """Writes numerals around a face."""

    def __init__(self, dice: Dice, face: Face, handwriting: Handwriting, errors: set[str]) -> None:
        self._dice, self._face, self._handwriting, self._errors = dice, face, handwriting, errors
        self._height = min(dice.about(0.18, 0.3), 0.33)
        if errors & {"crowded", "past_twelve"}:
            self._height *= dice.choice((1, dice.uniform(0.6, 1)))
        margin = self._height / 2 + dice.about(0.1, 0.5)
        self._radius = 1 + margin * dice.uniform(1, 1.7) if "outside" in errors else max(1 - margin, 0.55)
        self._scatter = dice.about(0.035, 0.4)
        self.places: dict[int, complex] = {}

    def write(self, entry: Entry) -> tuple[list[Trace], list[Trace]]:
        """The ink of a numeral, and any that is left until later."""
        dice = self._dice
        place = self._face.at(entry.hour) * (self._radius + dice.gauss(0, self._scatter))
        self.places[entry.value] = place
        if not dice.chance(0.14 if "corrections" in self._errors else 0):
            traces = self._numeral(entry.value, entry.hour, place)
            if len(traces) > 1 and dice.chance(0.35 if "late_strokes" in self._errors else 0.015):
                return traces[:-1], traces[-1:]
            if dice.chance(0.01):
                return traces, [Trace(curve + dice.offset(0.012), marks) for curve, marks in traces]
            return traces, []
        nearby = [value for value in (entry.value - 1, entry.value + 1) if 0 < value < 13]
        others = [value for value in range(1, 13) if value != entry.value]
        mistake = self._numeral(
            dice.choice(nearby if nearby and dice.chance(0.4) else others), entry.hour, place
        )
        mistake[0].marks[0].replaced = True
        if dice.chance(0.6):
            mend = self._numeral(
                entry.value, entry.hour, place + dice.offset(self._height * dice.uniform(0, 0.15))
            )
        else:
            mend = Mark("crossout").drawn_as(self._strike_out([trace.curve for trace in mistake]))
            beside = toward(entry.hour + dice.gauss(6, 1.5)) * self._height * dice.uniform(1, 1.6)
            if dice.chance(0.9):
                mend += self._numeral(entry.value, entry.hour, place + beside)
        return (mistake + mend, []) if dice.chance(0.5) else (mistake, mend)

    def _numeral(self, value: int, hour: float, place: complex) -> list[Trace]:
        roman = "roman" in self._errors and 0 < value < 13
        scale = complex(self._height * self._dice.about(1, 0.15))
        if "rotated" in self._errors:
            scale *= 1j * toward(hour + self._dice.gauss(0, 0.3))
        elif "tilted" in self._errors:
            scale *= np.exp(1j * (0.3 * np.sin(np.pi * hour / 3) + self._dice.gauss(0, 0.15)))
        curves = [place + scale * curve for curve in self._handwriting.numeral(value, roman)]
        return Mark("numeral", value, roman).drawn_as(curves)

    def _strike_out(self, ink: list[Curve]) -> list[Curve]:
        dice = self._dice
        style = dice.weighted({"zigzag": 4, "coil": 2, "cross": 3, "slashes": 2})
        if style == "zigzag":
            spin = np.exp(1j * dice.uniform(0, np.pi))
            curves = [zigzag(dice, dice.randint(4, 14)) * spin for _ in range(dice.choice((1, 1, 1, 2)))]
        elif style == "coil":
            curves = [loops(dice, dice.uniform(3, 8), dice.uniform(0, 0.8), 0.2)]
        else:
            ends = (
                [1 - 1j, -1 - 1j] if style == "cross" else [dice.choice((1 - 1j, -1.3))] * dice.randint(1, 3)
            )
            curves = [polyline(dice, [end + dice.offset(0.2), dice.offset(0.2) - end]) for end in ends]
        middle, size = bounds(ink)
        reach = dice.uniform(0.45, 0.7)
        width = max(size.real, 0.6 * size.imag)
        return [middle + reach * squeezed(curve, width, size.imag) for curve in curves]
