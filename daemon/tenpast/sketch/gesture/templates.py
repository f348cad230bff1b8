"""How far ink is from each of a set of examples.

Single strokes are compared by $1, with a second opinion from their feature images. Ink that $1 can't take
(several strokes, or a straight one), or that was drawn another way round, is compared by images alone.
"""

import math
from collections.abc import Sequence

import numpy as np

from tenpast.geometry.appearance import IMAGE_FEATURES
from tenpast.geometry.jit import Array, kernel
from tenpast.geometry.numbers import TINY, norm
from tenpast.sketch.gesture import dollar
from tenpast.sketch.gesture.paths import Paths, features

_LOOKS = IMAGE_FEATURES + 128
_MOTION_SHARE = 0.3
_THIN = 0.14  # $1 would stretch the wobble of anything thinner to fill its square
_SECOND_OPINION = 0.5
_TURNING_TOLL = 0.1
_INK_SLACK, _INK_TOLL = 0.15, 0.4
_DOLLAR_LIMIT, _LOOKS_LIMIT = 0.54, 0.54
_HANDICAP = 0.5
_TWIN = 0.3


class Specimen:
    """One gesture's ink in each of the forms that are compared."""

    def __init__(self, paths: Paths) -> None:
        self.features = features(paths)
        self.looks = self.turned_looks = _looks(self.features)
        self.ink = _inkiness(paths)
        self.outline: Array | None = None
        if len(paths) == 1:
            outline, spin, thickness = dollar.normalise(paths[0])
            if thickness > _THIN:
                self.outline, self.turned_looks = outline, _looks(features(paths * spin))

    def is_twin(self, other: "Specimen") -> bool:
        """Whether the two are so alike, standing the same way up, that they would be confused."""
        return bool(1 - self.looks @ other.looks < _TWIN)


class Templates:
    def __init__(self, specimens: Sequence[Specimen]) -> None:
        self._looks = np.array([each.looks for each in specimens])
        self._ink = np.array([each.ink for each in specimens])
        self._single = np.flatnonzero([each.outline is not None for each in specimens])
        self._outlines = np.array([each.outline for each in specimens if each.outline is not None])
        self._turned_looks = np.array([each.turned_looks for each in specimens if each.outline is not None])

    def misfits(self, specimen: Specimen) -> Array:
        """For each template: 0 for its very image, and 1 at the limit of what passes for it."""
        toll = _INK_TOLL * np.maximum(np.abs(self._ink - specimen.ink) - _INK_SLACK, 0)
        upright = 1 - self._looks @ specimen.looks
        misfits: Array = (upright + toll) / _LOOKS_LIMIT
        if specimen.outline is not None and len(single := self._single):
            turned = 1 + _TURNING_TOLL - self._turned_looks @ specimen.turned_looks
            opinion = _SECOND_OPINION * np.minimum(upright[single], turned) + toll[single]
            by_dollar = (1 - dollar.scores(specimen.outline, self._outlines) + opinion) / _DOLLAR_LIMIT
            # A caret upside down looks like a v drawn backwards. $1 has the first say.
            misfits = np.maximum(misfits, _HANDICAP + (1 - _HANDICAP) * misfits)
            misfits[single] = np.minimum(misfits[single], by_dollar)
        return misfits


@kernel
def _looks(row: Array) -> Array:
    """A unit vector of the images and the pen's motion. Roots keep heavy ink from drowning the rest."""
    looks = np.empty(_LOOKS, np.float32)
    for start, end, share in (
        (0, IMAGE_FEATURES, 1 - _MOTION_SHARE),
        (IMAGE_FEATURES, _LOOKS, _MOTION_SHARE),
    ):
        total = TINY
        for i in range(start, end):
            total += row[i]
        for i in range(start, end):
            looks[i] = math.sqrt(max(row[i], 0.0) * share / total)
    return looks


@kernel
def _inkiness(paths: Paths) -> float:
    """The log of the ink's length over its spread, which tells a word from a gesture of the same outline."""
    length, moment, inertia = TINY, 0j, 0.0
    for path in paths:
        for i in range(1, len(path)):
            step, place = norm(path[i] - path[i - 1]), path[i] - paths[0, 0]
            length += step
            moment += step * place
            inertia += step * norm(place) ** 2
    return math.log(length / math.sqrt(max(inertia / length - norm(moment / length) ** 2, TINY**2)))
