"""From labelled examples to a model: templates for a few, and a network for many."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, cycle, islice

import numpy as np

from tenpast.geometry.appearance import FEATURES
from tenpast.geometry.network import Network
from tenpast.sketch.gesture.model import OTHER, Example, GestureModel, Origin
from tenpast.sketch.gesture.paths import Paths, features
from tenpast.training.gesture.variations import stray, varied
from tenpast.training.networks import Examples, Recipe, fit_network
from tenpast.training.simulation.dice import Dice

MANY = 10
"""From this many examples, a gesture is learnt by the network."""

_KEPT = 12
_VARIATIONS = 2000  # of each gesture
_STRAYS = 5  # for each of those
_RECIPE = Recipe(hidden=(192,), epochs=8, decay=0.02, batch=256, components=200)


def fit_model(
    examples: Sequence[Example], start: GestureModel | None = None, scale: float = 1
) -> GestureModel:
    """With no `start`, a few examples join the classic gestures, and many make a vocabulary of their own."""
    if not _plentiful(examples):
        return (start or GestureModel.load()).taught(examples)
    pool = [*examples, *(start.making_room(examples) if start else ())]
    learnt = _plentiful(pool)
    kept = [each for each in pool if each.kind not in (*learnt, OTHER)]
    for alike in learnt.values():
        spread = np.linspace(0, len(alike) - 1, min(_KEPT, len(alike)), dtype=int)
        kept += [replace(alike[index], origin=Origin.LEARNT) for index in spread]
    gestures = [[each.paths for each in learnt[kind]] for kind in sorted(learnt)]
    others = [each.paths for each in examples if each.kind == OTHER]
    return GestureModel(kept, _network(gestures, others, scale))


def _plentiful(examples: Sequence[Example]) -> dict[str, list[Example]]:
    by_kind = defaultdict(list)
    for example in examples:
        by_kind[example.kind].append(example)
    return {kind: alike for kind, alike in by_kind.items() if len(alike) >= MANY and kind != OTHER}


def _network(gestures: list[list[Paths]], others: list[Paths], scale: float) -> Network:
    dice, count = Dice(0), int(_VARIATIONS * scale)

    def inks(alike: list[Paths]) -> Iterator[Paths]:
        yield from alike
        yield from (varied(dice, paths) for paths in islice(cycle(alike), count))

    everything = [paths for alike in gestures for paths in alike]
    strays = (stray(dice, everything) for _ in range(_STRAYS * count))
    classes = [*map(inks, gestures), chain(inks(others), strays)]
    rows = [np.fromiter(map(features, each), np.dtype((np.float16, FEATURES))) for each in classes]
    answers = np.repeat(np.arange(len(rows)), [len(each) for each in rows])
    return fit_network(Examples(np.concatenate(rows), answers), len(rows), _RECIPE)
