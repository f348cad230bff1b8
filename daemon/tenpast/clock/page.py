"""How the ink lies on the page: how many clocks there are, and which way up each one is."""

import math
from typing import NamedTuple

import numpy as np

from tenpast.clock.dial import hour_of
from tenpast.clock.records import POINTS
from tenpast.clock.traces import SPECK
from tenpast.geometry.boxes import longer_side, shared_span, union
from tenpast.geometry.jit import Array, Records, inner, kernel
from tenpast.geometry.numbers import TINY, norm
from tenpast.geometry.polyline import point_at

TILTS = 12  # the tilt network's classes: the hour at which a numeral's top points, then "no numeral"
MAX_ATTEMPTS = 8
_VOTERS = 60  # strokes enough to tell which way is up
# Log odds against each quarter turn, and against turning the page while writing.
_RELUCTANCE = (0.0, 3.0, 3.5, 3.0, 7.0)


class Pose(NamedTuple):
    quarter_turns: int = 0
    radial: bool = False
    """Whether the numerals' tops point outwards, as when the page is turned for each one."""


def find_pose(traces: Records, tilts: Array, strokes: Array) -> Pose:
    verdict = _vote(traces, tilts, strokes[:_VOTERS])
    return Pose(verdict % 4, verdict == 4)


@kernel
def _vote(traces: Records, tilts: Array, strokes: Array) -> int:
    centre = _box(traces, strokes)[0]
    verdict, best = 0, -1e30
    for pose in range(len(_RELUCTANCE)):
        score = -_RELUCTANCE[pose]
        for stroke in strokes:
            top = 3 * pose if pose < 4 else int(hour_of(traces[stroke].middle - centre) + 0.5)
            said = tilts[stroke]
            near = 2 * said[top % TILTS] + said[(top + 1) % TILTS] + said[(top + TILTS - 1) % TILTS]
            # A plain line may be a 1 or a tick, so a stroke votes only as surely as it is a numeral.
            score += (1 - said[TILTS]) ** 2 * math.log(0.05 + said[TILTS] + near * TILTS / 4)
        if score > best:
            verdict, best = pose, score
    return verdict


@kernel
def split_attempt(traces: Records, strokes: Array) -> tuple[Array, Array]:
    """The strokes of the first clock, and those of any later ones beside it."""
    first, rest = np.empty(len(strokes), np.int64), np.empty(len(strokes), np.int64)
    middle, span, tested = traces[strokes[0]].middle, traces[strokes[0]].span, 0
    for start in range(1, len(strokes)):
        trace = traces[strokes[start]]
        if trace.size < SPECK * longer_side(span):
            continue
        if _remoteness(trace.middle, middle, span) > 1.1 and tested < 40:
            tested += 1
            kept = moved = 0
            for stroke in strokes:
                if stroke >= strokes[start] and _remoteness(traces[stroke].middle, middle, span) > 1.25:
                    rest[moved] = stroke
                    moved += 1
                else:
                    first[kept] = stroke
                    kept += 1
            if _is_new_clock(traces, rest[:moved], middle, span) and _encircles(traces, strokes[:start], 9):
                return first[:kept], rest[:moved]
        middle, span = (
            (trace.middle, trace.span)
            if longer_side(span) < SPECK * trace.size
            else union(middle, span, trace)
        )
    return strokes, rest[:0]


@inner
def _remoteness(point: complex, middle: complex, span: complex) -> float:
    """1 on the edge of the box."""
    offset = point - middle
    return 2 * max(abs(offset.real) / (span.real + TINY), abs(offset.imag) / (span.imag + TINY))


@inner
def _is_new_clock(traces: Records, strokes: Array, middle: complex, span: complex) -> bool:
    """Whether the strokes begin with a ring of ink, comparable to the old one and clear of it."""
    old_size = longer_side(span)
    for count in range(1, min(len(strokes), 32) + 1):
        new_middle, new_span = _box(traces, strokes[:count])
        shared = shared_span(new_middle - middle, new_span, span)
        overlap = max(shared.real, 0.0) * max(shared.imag, 0.0) / min(old_size, longer_side(new_span)) ** 2
        if overlap > 0.25 or longer_side(new_span) > 3 * old_size:
            return False
        if min(new_span.real, new_span.imag) > 0.45 * old_size and _encircles(traces, strokes[:count], 10):
            return _holds_more(traces, strokes, new_middle, new_span, count)
    return False


@inner
def _holds_more(traces: Records, strokes: Array, middle: complex, span: complex, ring: int) -> bool:
    """A lone ring may be a digit, a petal or a bell. It is a clock if what follows goes into it."""
    inside = 0
    following = strokes[ring : ring + 6]
    for stroke in following:
        inside += _remoteness(traces[stroke].middle, middle, span) < 1.5 and traces[stroke].size < 0.7 * norm(
            span
        )
    return 2 * inside >= len(following)


@inner
def _box(traces: Records, strokes: Array) -> tuple[complex, complex]:
    largest = strokes[0]
    for stroke in strokes:
        largest = stroke if traces[stroke].size > traces[largest].size else largest
    middle, span = traces[largest].middle, traces[largest].span
    for stroke in strokes:
        if traces[stroke].size > SPECK * traces[largest].size:
            middle, span = union(middle, span, traces[stroke])
    return middle, span


@inner
def _encircles(traces: Records, strokes: Array, hours: int) -> bool:
    """Whether the ink is roundish, and reaches the rim of its box at so many of the twelve hours."""
    middle, span = _box(traces, strokes)
    if min(span.real, span.imag) < 0.6 * longer_side(span):
        return False
    inked = 0
    for stroke in strokes:
        for i in range(0, POINTS, 2):
            point = point_at(traces[stroke].x, traces[stroke].y, i)
            if _remoteness(point, middle, span) > 0.55:
                inked |= 1 << int(hour_of(point - middle))
    for hour in range(12):
        hours -= (inked >> hour) & 1
    return hours <= 0
