"""Which way up a clock lies, from the shapes of its digits."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tenpast.clock.dial import hour_of
from tenpast.clock.traces import box_around
from tenpast.geometry.jit import Array, Records, kernel

TILTS = 12  # the tilt network's classes: the hour at which a numeral's top points, then "no numeral"
_VOTERS = 60  # strokes enough to tell which way is up
_LANDSLIDE = 25.0
# Log odds against each quarter turn, and against turning the page while writing.
_RELUCTANCE = (0.0, 4.0, 4.5, 4.0, 7.0)


class Pose(NamedTuple):
    quarter_turns: int = 0
    radial: bool = False
    """Whether the numerals' tops point outwards, as when the page is turned for each one."""


def find_pose(traces: Records, tilts: Array, strokes: Array, read_tilt: Callable[[int], Array]) -> Pose:
    """Strokes vote in order until the verdict is plain. `tilts` caches `read_tilt`, with -1 for not yet."""
    while True:
        verdict, unread = _vote(traces, tilts, strokes[:_VOTERS])
        if unread < 0:
            return Pose(verdict % 4, verdict == 4)
        tilts[unread] = read_tilt(unread)


@kernel
def _vote(traces: Records, tilts: Array, strokes: Array) -> tuple[int, int]:
    centre, scores, verdict = box_around(traces, strokes)[0], np.empty(len(_RELUCTANCE)), 0
    for pose in range(len(scores)):
        scores[pose] = -_RELUCTANCE[pose]
    for stroke in strokes:
        said = tilts[stroke]
        if said[0] < 0:
            return verdict, stroke
        for pose in range(len(scores)):
            top = 3 * pose if pose < 4 else int(hour_of(traces[stroke].middle - centre) + 0.5)
            near = 2 * said[top % TILTS] + said[(top + 1) % TILTS] + said[(top + TILTS - 1) % TILTS]
            # A plain line may be a 1 or a tick, so a stroke votes only as surely as it is a numeral.
            scores[pose] += (1 - said[TILTS]) ** 2 * math.log(0.05 + said[TILTS] + near * TILTS / 4)
        rivals = 0
        for pose in range(len(scores)):
            verdict = pose if scores[pose] > scores[verdict] else verdict
        for score in scores:
            rivals += score > scores[verdict] - _LANDSLIDE
        if rivals == 1:
            break
    return verdict, -1
