"""Strokes in, reading out.

    attempts, pose    which clock a stroke is in, and which way up
    sheet             once for each stroke: traces, glyphs, links, slices
    interpretation    for the whole clock: dial, kinds, merit, layers, search under the CRF
    symbols           numerals, hands and the rest

A reading depends only on the strokes and corrections so far; everything kept between strokes is a cache.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from tenpast.clock.attempts import MAX_ATTEMPTS, split_attempt
from tenpast.clock.corrections import Held, checked
from tenpast.clock.interpretation import interpret
from tenpast.clock.model import ClockModel
from tenpast.clock.pose import TILTS, Pose, find_pose
from tenpast.clock.sheet import Sheet
from tenpast.clock.symbols import compose
from tenpast.geometry.jit import Array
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
    symbols: list[Symbol] | None = None


class ClockEngine:
    """Reads one drawing. Give `printed_face` if the form has its circle printed on it."""

    def __init__(self, model: ClockModel | None = None, *, printed_face: Circle | None = None) -> None:
        self.model = model or ClockModel.load()
        self._count = 0
        self._strokes: list[Stroke] = []
        self._indices: list[int] = []
        self._page = Sheet(MAX_STROKES + 1, Pose())
        self._tilts = np.full((MAX_STROKES + 1, TILTS + 1), -1, np.float32)
        self._held: tuple[Symbol, ...] = ()
        self._excluded: frozenset[int] = frozenset()
        self._attempts: list[_Attempt] = []
        if printed_face is not None:
            if not printed_face.radius > 0:
                raise InkError(f"the printed face's radius is {printed_face.radius}; it must be positive")
            self._lay(printed_face.as_stroke(), -1)
        self._printed = len(self._strokes)

    def add(self, stroke: Stroke) -> Reading:
        """Take the next stroke and return the reading of everything so far."""
        return self.extend((stroke,))

    def extend(self, strokes: Iterable[Stroke]) -> Reading:
        """The same as adding the strokes one by one, but quicker."""
        for stroke in strokes:
            if len(stroke) and self._count < MAX_STROKES:
                self._lay(stroke, self._count)
            self._count += 1
        return self._read()

    def hold(self, symbols: Sequence[Symbol], excluded: Collection[int] = ()) -> Reading:
        """Replace all corrections: `symbols` are kept as given, and `excluded` strokes count for nothing."""
        self._held, self._excluded = checked(symbols, excluded, self._count), frozenset(excluded)
        for attempt in self._attempts:
            attempt.symbols = None
        return self._read()

    def finish(self) -> Reading:
        """The reading of the whole drawing."""
        return self._read()

    def _lay(self, stroke: Stroke, index: int) -> None:
        self._page.place(stroke)
        self._strokes.append(stroke)
        self._indices.append(index)

    def _read_tilt(self, place: int) -> Array:
        return self.model.networks["tilts"](self._page.appearance(self._page.ink.slices[place : place + 1]))

    def _read(self) -> Reading:
        traces = self._page.ink.traces
        clocks: list[tuple[list[int], Pose]] = []
        rest = np.array([k for k, index in enumerate(self._indices) if index not in self._excluded], np.int64)
        while len(rest):
            strokes, rest = (
                split_attempt(traces, rest) if len(clocks) < MAX_ATTEMPTS - 1 else (rest, rest[:0])
            )
            clocks.append((strokes.tolist(), find_pose(traces, self._tilts, strokes, self._read_tilt)))
        self._attempts = [
            self._updated(place, members, pose, place + 1 if len(clocks) > 1 else None)
            for place, (members, pose) in enumerate(clocks)
        ]
        symbols = [symbol for attempt in self._attempts for symbol in attempt.symbols or ()]
        if self._held or self._excluded or self._count > len(self._indices) - self._printed:
            symbols = self._with_unread(symbols)
        symbols.sort(key=lambda symbol: symbol.strokes[0])
        return Reading(self._count, tuple(symbols), clocks[-1][1].quarter_turns if clocks else 0)

    def _updated(self, place: int, members: list[int], pose: Pose, number: int | None) -> _Attempt:
        attempt = self._attempts[place] if place < len(self._attempts) else None
        if (
            attempt is None
            or attempt.sheet.pose != pose
            or attempt.members != members[: len(attempt.members)]
        ):
            attempt = _Attempt(Sheet(MAX_STROKES + 1, pose))
        if attempt.symbols is None or (attempt.members, attempt.number) != (members, number):
            networks = self.model.networks
            for member in members[len(attempt.members) :]:
                attempt.sheet.add(self._strokes[member], networks["glyphs"], networks["relations"])
            indices = [self._indices[member] for member in members]
            held = Held(self._held, indices)
            attempt.members, attempt.number = members, number
            attempt.symbols = compose(interpret(attempt.sheet.ink, self.model, held), held, indices, number)
        return attempt

    def _with_unread(self, symbols: list[Symbol]) -> list[Symbol]:
        """Account for strokes that are in no clock: empty, excluded, or past the limit."""
        # A correction that spans two clocks stays with the first.
        homes = {symbol.strokes: symbol.attempt for symbol in reversed(symbols) if symbol.corrected}
        symbols = [
            symbol for symbol in symbols if not symbol.corrected or homes[symbol.strokes] == symbol.attempt
        ]
        symbols += [symbol for symbol in self._held if symbol.strokes not in homes]
        claimed = self._excluded.union(self._indices, *(symbol.strokes for symbol in self._held))
        empty = tuple(i for i in range(min(self._count, MAX_STROKES)) if i not in claimed)
        unread = tuple(i for i in range(MAX_STROKES, self._count) if i not in claimed)
        sure = partial(Symbol, confidence=1.0, doubtful=False, alternatives=())
        remainders = (
            sure("noise", empty),
            sure("other", tuple(sorted(self._excluded)), corrected=True, excluded=True),
            sure("other", unread, confidence=0.0, doubtful=True),
        )
        return symbols + [symbol for symbol in remainders if symbol.strokes]


def read_drawing(strokes: Iterable[Stroke], model: ClockModel | None = None) -> Reading:
    return ClockEngine(model).extend(strokes)


def warm_up(model: ClockModel | None = None) -> None:
    """Compile or load every kernel, by reading a face with a numeral and a hand."""
    engine = ClockEngine(model)
    for stroke in (Circle(0, 0, 40).as_stroke(), Stroke([16, 16], [-32, -24]), Stroke([0, 22], [0, 12])):
        engine.add(stroke)
    # Whatever the model makes of those, this reaches the kernels for hands and for corrections.
    engine.hold([Symbol("numeral", (1,), value=1), Symbol("hand", (2,))])
