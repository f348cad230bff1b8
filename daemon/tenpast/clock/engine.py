"""Strokes in, reading out.

    page: which clock, and which way up -> sheet: traces, glyphs, links, slices (once per stroke)
    -> interpretation: dial, kinds, merit, layers, search under the CRF -> symbols, hands

A reading depends only on the strokes so far; everything kept between strokes is a cache.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tenpast.clock.interpretation import interpret
from tenpast.clock.model import ClockModel
from tenpast.clock.page import MAX_ATTEMPTS, TILTS, Pose, find_pose, split_attempt
from tenpast.clock.sheet import Sheet
from tenpast.clock.symbols import compose
from tenpast_protocols.errors import InkError
from tenpast_protocols.ink import Stroke
from tenpast_protocols.symbols import Reading, Symbol

MAX_STROKES = 300


class Circle(NamedTuple):
    """In the ink's own coordinates."""

    x: float
    y: float
    radius: float

    def as_stroke(self) -> Stroke:
        rim = complex(self.x, self.y) - 1j * self.radius * np.exp(-2j * np.pi * np.linspace(0, 1, 65))
        return Stroke(rim.real, rim.imag)


@dataclass
class _Attempt:
    sheet: Sheet
    members: list[int] = field(default_factory=list)
    number: int | None = None
    symbols: list[Symbol] = field(default_factory=list)


class ClockEngine:
    """Reads one drawing. Give `printed_face` if the form has its circle printed on it."""

    def __init__(self, model: ClockModel | None = None, *, printed_face: Circle | None = None) -> None:
        self.model = model or ClockModel.load()
        self._count = 0
        self._empty: list[int] = []
        self._strokes: list[Stroke] = []
        self._indices: list[int] = []
        self._page = Sheet(MAX_STROKES + 1, Pose())
        self._tilts = np.empty((MAX_STROKES + 1, TILTS + 1), np.float32)
        self._attempts: list[_Attempt] = []
        self._clocks: Reading | None = Reading(0, ())
        if printed_face is not None:
            if not printed_face.radius > 0:
                raise InkError(f"the printed face's radius is {printed_face.radius}; it must be positive")
            self._lay(printed_face.as_stroke(), -1)

    def add(self, stroke: Stroke) -> Reading:
        """Take the next stroke and return the reading of everything so far."""
        return self.extend((stroke,))

    def extend(self, strokes: Iterable[Stroke]) -> Reading:
        """The same as adding the strokes one by one, but quicker."""
        for stroke in strokes:
            if self._count < MAX_STROKES:
                if len(stroke):
                    self._lay(stroke, self._count)
                else:
                    self._empty.append(self._count)
            self._count += 1
        if self._clocks is None:
            self._clocks = self._read_clocks()
        symbols = self._clocks.symbols
        if self._empty:
            symbols += (Symbol("noise", tuple(self._empty), confidence=1.0, doubtful=False, alternatives=()),)
        if self._count > MAX_STROKES:
            unread = tuple(range(MAX_STROKES, self._count))
            symbols += (Symbol("other", unread, confidence=0.0, doubtful=True, alternatives=()),)
        return Reading(self._count, symbols, self._clocks.quarter_turns)

    def finish(self) -> Reading:
        """The reading of the whole drawing."""
        return self.extend(())

    def _lay(self, stroke: Stroke, index: int) -> None:
        appearance = self._page.appearance(self._page.place(stroke))
        self._tilts[len(self._strokes)] = self.model.networks["tilts"](appearance)[0]
        self._strokes.append(stroke)
        self._indices.append(index)
        self._clocks = None

    def _read_clocks(self) -> Reading:
        traces = self._page.ink.traces
        clocks, rest = [], np.arange(len(traces))
        while len(rest):
            strokes, rest = (
                split_attempt(traces, rest) if len(clocks) < MAX_ATTEMPTS - 1 else (rest, rest[:0])
            )
            clocks.append((strokes.tolist(), find_pose(traces, self._tilts, strokes)))
        self._attempts = [
            self._updated(place, members, pose, place + 1 if len(clocks) > 1 else None)
            for place, (members, pose) in enumerate(clocks)
        ]
        symbols = [symbol for attempt in self._attempts for symbol in attempt.symbols]
        symbols.sort(key=lambda symbol: symbol.strokes[0])
        return Reading(self._count, tuple(symbols), self._attempts[-1].sheet.pose.quarter_turns)

    def _updated(self, place: int, members: list[int], pose: Pose, number: int | None) -> _Attempt:
        attempt = self._attempts[place] if place < len(self._attempts) else None
        if (
            attempt is None
            or attempt.sheet.pose != pose
            or attempt.members != members[: len(attempt.members)]
        ):
            attempt = _Attempt(Sheet(MAX_STROKES + 1, pose))
        if (attempt.members, attempt.number) != (members, number):
            networks = self.model.networks
            for member in members[len(attempt.members) :]:
                attempt.sheet.add(self._strokes[member], networks["glyphs"], networks["relations"])
            ink, indices = attempt.sheet.ink, [self._indices[member] for member in members]
            attempt.members, attempt.number = members, number
            attempt.symbols = compose(ink, interpret(ink, self.model), indices, number)
        return attempt


def read_drawing(strokes: Iterable[Stroke], model: ClockModel | None = None) -> Reading:
    return ClockEngine(model).extend(strokes)


def warm_up(model: ClockModel | None = None) -> None:
    """Compile or load every kernel, by reading a face with a numeral and a hand."""
    engine = ClockEngine(model)
    for stroke in (Circle(0, 0, 40).as_stroke(), Stroke([16, 16], [-32, -24]), Stroke([0, 22], [0, 12])):
        engine.add(stroke)
