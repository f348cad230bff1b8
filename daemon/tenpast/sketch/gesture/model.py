"""A vocabulary of gestures: its templates, perhaps a network, and its file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tenpast import weights
from tenpast.geometry.appearance import FEATURES
from tenpast.geometry.jit import Array
from tenpast.geometry.network import Network
from tenpast.sketch.gesture.classics import classics
from tenpast.sketch.gesture.dollar import POINTS
from tenpast.sketch.gesture.paths import Paths, paths_of
from tenpast.sketch.gesture.templates import Specimen, Templates
from tenpast_protocols.errors import InkError, ModelError
from tenpast_protocols.ink import MAX_MAGNITUDE, Drawing
from tenpast_protocols.symbols import Alternative, Symbol

FORMAT = 1
OTHER = "other"
MAX_STROKES = 12
MAX_TEMPLATES = 4000
MAX_NAME = 100

_SHARPNESS = 20.0
_SURE = 0.8
_ALTERNATIVES = 4


class Origin(IntEnum):
    SHIPPED = 0
    TAUGHT = 1
    LEARNT = 2
    """Stands for the many examples that the network was fitted to."""


@dataclass(frozen=True, eq=False)
class Example:
    kind: str
    paths: Paths
    origin: Origin = Origin.TAUGHT

    @cached_property
    def specimen(self) -> Specimen:
        return Specimen(self.paths)


class Verdict(NamedTuple):
    kinds: tuple[str, ...]
    chances: list[float]
    fit: float
    """How closely the ink follows the nearest template, from 0 to 1."""

    @property
    def kind(self) -> str:
        return self.kinds[self.chances.index(max(self.chances))]

    def symbol(self, kind: str, strokes: tuple[int, ...]) -> Symbol:
        chances = dict(zip(self.kinds, self.chances, strict=True))
        confidence = round(chances.pop(kind), 4)
        ranked = sorted(chances, key=chances.__getitem__, reverse=True)[:_ALTERNATIVES]
        rivals = tuple(Alternative(rival, round(chances[rival], 4)) for rival in ranked)
        return Symbol(kind, strokes, confidence=confidence, doubtful=confidence < _SURE, alternatives=rivals)


def examples_in(drawing: Drawing) -> list[Example]:
    """Each labelled symbol's ink. Those of kind `other` show what is no gesture."""
    examples = []
    for symbol in drawing.symbols or ():
        named = f"drawing {drawing.id}: {symbol.kind[:MAX_NAME]!r}"
        if not all(0 <= index < len(drawing.strokes) for index in symbol.strokes):
            raise InkError(f"{named} has a stroke that the drawing lacks")
        paths = paths_of(drawing.strokes[index] for index in sorted(set(symbol.strokes)))
        if symbol.kind != OTHER:
            if not 0 < len(symbol.kind) <= MAX_NAME or not symbol.kind.isprintable():
                raise InkError(f"{named} is no name for a gesture; use 1 to {MAX_NAME} printable characters")
            if not len(paths) or (paths == paths[:, :1]).all():
                raise InkError(f"{named} is only dots; a gesture needs a line")
            if len(paths) > MAX_STROKES:
                raise InkError(f"{named} has {len(paths)} strokes; a gesture may have {MAX_STROKES}")
        if len(paths):
            examples.append(Example(symbol.kind, paths))
    if not examples:
        raise InkError(f"drawing {drawing.id} has no labelled gesture")
    return examples


class GestureModel:
    """The network's classes are the kinds of the learnt examples, sorted, and then `other`."""

    def __init__(self, examples: Iterable[Example] = (), network: Network | None = None) -> None:
        self.examples, self.network = tuple(examples), network
        if len(self.examples) > MAX_TEMPLATES:
            raise InkError(f"that makes {len(self.examples)} templates; a model may have {MAX_TEMPLATES}")
        self.kinds = (*sorted({example.kind for example in self.examples}), OTHER)
        self.most_strokes = max((len(example.paths) for example in self.examples), default=0)
        places = {kind: place for place, kind in enumerate(self.kinds)}
        learnt = {example.kind for example in self.examples if example.origin == Origin.LEARNT}
        self._classes = np.array([places[kind] for kind in (*sorted(learnt), OTHER)])
        # Learnt examples speak for the network, which has the last place and shares out what that wins.
        self._places = np.array(
            [places[OTHER if each.origin == Origin.LEARNT else each.kind] for each in self.examples], np.intp
        )

    @staticmethod
    def load(path: Path | str | None = None) -> "GestureModel":
        """A model made by `tenpast train` or `save`, or the 16 classic gestures."""
        return _shipped() if path is None else _read(Path(path))

    def taught(self, examples: Iterable[Example]) -> "GestureModel":
        """A model with these templates too."""
        new = [example for example in examples if example.kind != OTHER]
        return GestureModel(self.making_room(new) + new, self.network)

    def making_room(self, new: Sequence[Example]) -> list[Example]:
        """The examples to keep beside new ones. A shipped gesture gives way to one of its name or shape."""
        shipped = [old for old in self.examples if old.origin == Origin.SHIPPED]
        displaced = {example.kind for example in new}
        displaced |= {old.kind for old in shipped if any(old.specimen.is_twin(e.specimen) for e in new)}
        return [old for old in self.examples if old.origin != Origin.SHIPPED or old.kind not in displaced]

    def judge(self, paths: Paths) -> Verdict:
        """Read some strokes as one gesture."""
        nearest = np.full(len(self.kinds), np.inf)
        nearest[-1] = 1
        specimen = Specimen(paths)
        if self.examples:
            np.minimum.at(nearest, self._places, self._templates.misfits(specimen))
        least = nearest.min()
        chances = np.exp(_SHARPNESS * (least - nearest))
        chances /= chances.sum()
        if self.network:
            share, chances[-1] = chances[-1], 0
            chances[self._classes] += share * self.network(specimen.features[None])[0]
        return Verdict(self.kinds, chances.tolist(), 1 - float(least))

    @cached_property
    def id(self) -> str:
        return weights.identify("gesture", self._arrays())

    def save(self, path: Path | str) -> None:
        weights.save(Path(path), "gesture", FORMAT, self._arrays())

    @cached_property
    def _templates(self) -> Templates:
        return Templates([example.specimen for example in self.examples])

    def _arrays(self) -> dict[str, Array]:
        return {
            "kinds": np.array([example.kind for example in self.examples], str),
            "origins": np.array([example.origin for example in self.examples], np.int64),
            "strokes": np.array([len(example.paths) for example in self.examples], np.int64),
            "paths": np.array([path for each in self.examples for path in each.paths]).reshape(-1, POINTS),
            **(self.network.arrays("network") if self.network else {}),
        }


@cache
def _shipped() -> GestureModel:
    return GestureModel(Example(kind, paths_of([stroke]), Origin.SHIPPED) for kind, stroke in classics())


def _read(path: Path) -> GestureModel:
    damaged = ModelError(f"{path} is damaged: its templates or weights don't fit the engine")
    with weights.opened(path, "gesture", FORMAT) as arrays:
        counts, paths = arrays["strokes"].astype(np.int64), arrays["paths"].astype(complex, order="C")
        # Kernels don't check bounds, so nothing reaches them unless every shape is right.
        if (
            len(counts) > MAX_TEMPLATES
            or not np.isin(counts, range(1, MAX_STROKES + 1)).all()
            or paths.shape != (counts.sum(), POINTS)
            or not (np.abs(paths) <= 2 * MAX_MAGNITUDE).all()
        ):
            raise damaged
        inks = np.split(paths, counts.cumsum())[:-1]
        examples = [
            Example(str(kind), ink, Origin(origin))
            for kind, ink, origin in zip(arrays["kinds"], inks, arrays["origins"].tolist(), strict=True)
        ]
        learnt = {example.kind for example in examples if example.origin == Origin.LEARNT}
        network = Network.from_arrays(arrays, "network") if learnt else None
    if network and not network.is_whole(FEATURES, len(learnt) + 1):
        raise damaged
    return GestureModel(examples, network)
