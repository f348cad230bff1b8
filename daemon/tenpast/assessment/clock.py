"""A drawing and its reading, arranged for measuring."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations
from statistics import median
from typing import Any, TypeVar, cast

import numpy as np

from tenpast.assessment.curves import Points, box, length, points_of
from tenpast.assessment.hands import Hand, find_hands
from tenpast.assessment.marks import Mark, Unmeasurable, bearing, strokes_of, turn
from tenpast.assessment.rim import Rim
from tenpast.assessment.ring import Ring
from tenpast_protocols.ink import Floats, Stroke, Units
from tenpast_protocols.recording import Gap, Recording
from tenpast_protocols.setup import Setup
from tenpast_protocols.symbols import Reading

NO_RIM = "the rim is unknown: no face was drawn, and no printed circle was given"
LOST = "ink may be missing"
_BRIEF_SECONDS = 0.1
"""Too short a hole in a stroke for another stroke to have been lost in it."""

Result = TypeVar("Result")


@dataclass(eq=False)
class Clock:
    strokes: Sequence[Stroke]
    reading: Reading
    setup: Setup
    units: Units | None
    recording: Recording | None
    finished: bool
    _known: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def once(self, work: Callable[["Clock"], Result]) -> Result:
        """For what several measures share."""
        if work not in self._known:
            self._known[work] = work(self)
        return cast(Result, self._known[work])

    @cached_property
    def curves(self) -> dict[int, Points]:
        """Every stroke that counts, in every attempt, in the order in which they were drawn."""
        excluded = {i for symbol in self.reading.symbols if symbol.excluded for i in symbol.strokes}
        counted = [i for i, stroke in enumerate(self.strokes) if stroke.x.size and i not in excluded]
        if self.recording and self.recording.amended:  # recovered strokes are numbered last
            counted.sort(key=lambda i: 0.0 if (times := self.strokes[i].t) is None else times[0])
        return {i: points_of(self.strokes[i].x, self.strokes[i].y, self._upright) for i in counted}

    @cached_property
    def page(self) -> list[Mark]:
        return [
            Mark(symbol, curves)
            for symbol in self.reading.symbols
            if (curves := {i: self.curves[i] for i in symbol.strokes if i in self.curves})
        ]

    @cached_property
    def attempts(self) -> int:
        return max((mark.symbol.attempt or 1 for mark in self.page), default=1)

    @property
    def attempt(self) -> int:
        return min(self.setup.attempt or self.attempts, self.attempts)

    @cached_property
    def marks(self) -> list[Mark]:
        """Those of the attempt that is scored, by when each was begun."""
        scored = (None, self.attempt)
        return sorted((mark for mark in self.page if mark.symbol.attempt in scored), key=self.begun)

    def standing(self, *kinds: str) -> list[Mark]:
        return [mark for mark in self.marks if mark.symbol.kind in kinds and not mark.symbol.replaced]

    @cached_property
    def replaced(self) -> list[Mark]:
        return [mark for mark in self.marks if mark.symbol.replaced]

    @cached_property
    def face_strokes(self) -> list[int]:
        return strokes_of(self.standing("face"))

    @cached_property
    def order(self) -> dict[int, int]:
        return {stroke: place for place, stroke in enumerate(self.curves)}

    def begun(self, mark: Mark) -> int:
        return min(map(self.order.__getitem__, mark.curves))

    @cached_property
    def numerals(self) -> list[Mark]:
        return self.standing("numeral")

    @cached_property
    def hours(self) -> list[Mark]:
        return [numeral for numeral in self.numerals if 1 <= numeral.value <= 12]

    def written(self, value: int) -> list[Mark]:
        return self._by_value.get(value, [])

    @cached_property
    def _by_value(self) -> dict[int | None, list[Mark]]:
        found: dict[int | None, list[Mark]] = {}
        for numeral in self.numerals:
            found.setdefault(numeral.symbol.value, []).append(numeral)
        return found

    @cached_property
    def missing(self) -> list[int]:
        return [value for value in range(1, 13) if not self.written(value)]

    @cached_property
    def drawn_rim(self) -> Rim | None:
        """A small ring among the numerals is not their rim, whatever it was labelled."""
        rim = Rim.drawn(self.standing("face"))
        reach = [abs(numeral.middle - rim.centre) / rim.radius for numeral in self.numerals] if rim else []
        return None if reach and median(reach) > 2 else rim

    @cached_property
    def known_rim(self) -> Rim | None:
        if self.setup.form.face:
            x, y, radius = self.setup.form.face
            printed = Rim(complex(x, y) * self._upright, radius)
            # A second attempt may have a face of its own, beside the printed one.
            if not self.drawn_rim or abs(self.drawn_rim.centre - printed.centre) < radius:
                return printed
        return self.drawn_rim

    @property
    def rim(self) -> Rim:
        if self.known_rim is None:
            raise Unmeasurable(NO_RIM)
        return self.known_rim

    @cached_property
    def pivot(self) -> complex:
        """Good for telling order and a hand's tip from its base. Placement needs the rim's own centre."""
        if self.known_rim:
            return self.known_rim.centre
        marks = self.numerals if len(self.numerals) > 2 else self.marks
        return box(np.array([mark.middle for mark in marks]))[0] if marks else 0j

    @cached_property
    def ring(self) -> Ring:
        return Ring.around(self.pivot, self.hours)

    @cached_property
    def misplacements(self) -> dict[Mark, float]:
        """Each numeral's degrees from its place."""
        return {n: abs(turn(30 * n.value, bearing(n.middle - self.rim.centre))) for n in self.numerals}

    @cached_property
    def depths(self) -> dict[Mark, float]:
        """How far inside the rim each numeral is."""
        return {numeral: self.rim.depth(numeral.middle) for numeral in self.numerals}

    @cached_property
    def hands(self) -> list[Hand]:
        dots = self.standing("centre")
        return find_hands(self.standing("hand"), self.pivot, dots[0].middle if dots else None)

    @cached_property
    def aims(self) -> dict[Hand, float]:
        """30 times the hour that each hand points at."""
        return {hand: self._aim(hand) for hand in self.hands}

    def _aim(self, hand: Hand) -> float:
        """The examiner's word outranks a reading that is far from it."""
        read, symbol = self.ring.reads(hand.base, hand.vector), hand.mark.symbol
        stated = (held.points_at for held in self.setup.held if held.strokes == symbol.strokes)
        if symbol.points_at and symbol.points_at in stated and abs(turn(read, 30 * symbol.points_at)) > 15:
            return 30 * symbol.points_at % 360
        return read

    @cached_property
    def target(self) -> tuple[int, int]:
        return self.setup.form.time

    @cached_property
    def misses(self) -> dict[Hand, dict[str, float]]:
        """In each role. An hour hand is right anywhere from its numeral to where the minutes carry it."""
        hour, minute = self.target
        return {
            hand: {
                "hour": max(0, abs(turn(30 * hour + minute / 4, aim)) - minute / 4),
                "minute": abs(turn(6 * minute, aim)),
            }
            for hand, aim in self.aims.items()
        }

    @cached_property
    def roles(self) -> dict[str, Hand]:
        """The hands that come nearest to showing the target's hour and minute, whatever their lengths."""
        casts = [
            dict(zip(roles, hands, strict=False))
            for roles in permutations(("hour", "minute"))
            for hands in permutations(sorted(self.hands, key=lambda hand: hand.length)[:8], 2)
        ] or [{role: hand} for hand in self.hands for role in ("hour", "minute")]
        return min(casts, key=lambda cast: sum(self.misses[h][role] for role, h in cast.items()), default={})

    def times(self, stroke: int) -> Floats:
        if self.recording and self.recording.timing == "guessed":
            raise Unmeasurable("the file doesn't state its unit of time; give --time-unit")
        times = self.strokes[stroke].t
        if times is None or not self._timed:
            raise Unmeasurable("the ink has no usable times")
        return times

    @cached_property
    def durations(self) -> dict[int, float]:
        times = {stroke: self.times(stroke) for stroke in self.curves}
        return {stroke: max(0.0, own.item(-1) - own.item(0)) for stroke, own in times.items()}

    def duration_of(self, strokes: Iterable[int]) -> float:
        return sum(map(self.durations.__getitem__, strokes))

    def length_of(self, strokes: Iterable[int]) -> float:
        return sum(length(self.curves[stroke]) for stroke in strokes)

    @cached_property
    def long_gaps(self) -> list[Gap]:
        """Those that could hold more than a few samples. Ink that was never read is as good as lost."""
        unread = (mark for mark in self.page if mark.symbol.kind == "other" and mark.symbol.confidence == 0)
        past_limit = [Gap(min(mark.curves), 0, "limit") for mark in unread]
        recorded = self.recording.gaps if self.recording else ()
        return [gap for gap in recorded if not self._is_brief(gap)] + past_limit

    def _is_brief(self, gap: Gap) -> bool:
        times = self.strokes[gap.stroke].t if 0 <= gap.stroke < len(self.strokes) else None
        if times is None or not 0 < gap.offset < len(times) or not self.has_own_times:
            return False
        return bool(0 <= times[gap.offset] - times[gap.offset - 1] < _BRIEF_SECONDS)

    @property
    def has_own_times(self) -> bool:
        return not self.recording or self.recording.timing != "arrival"

    @cached_property
    def _timed(self) -> bool:
        times = [t for stroke in self.curves if (t := self.strokes[stroke].t) is not None]
        return 0 < len(times) == len(self.curves) and bool(times[-1][-1] > times[0][0])

    @cached_property
    def _upright(self) -> complex:
        return (1 + 0j, -1j, -1 + 0j, 1j)[self.reading.quarter_turns % 4]
