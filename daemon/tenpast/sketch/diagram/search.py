"""Reading a scene: groups are proposed and judged bottom-up, then again in the light of that reading."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from tenpast.geometry.jit import Array
from tenpast.sketch.diagram import evidence
from tenpast.sketch.diagram.graph import NO_LINKS, build_graph, distinct, propose, whole_strokes
from tenpast.sketch.diagram.groups import Groups
from tenpast.sketch.diagram.kernels.groups import looks_of, pool
from tenpast.sketch.diagram.model import DiagramModel
from tenpast.sketch.diagram.scene import Scene

TOP_DOWN = ("succession", "patterns", "constellation")

_BEAM, _CONTENDERS = 24, 64
_FILLER_DISCOUNT, _LEAST_BELIEF = 0.75, 0.02
_SYMBOL_WORTH = 1.0  # beside its ink, so that two sure symbols beat one that swallows both


class Choice(NamedTuple):
    picks: Array
    """The groups that are symbols."""
    kinds: Array
    beliefs: Array
    """For each piece, the chance of each kind."""


class Search:
    """Reads the `free` pieces. `beliefs` gives the kinds of the rest, and `known` some groups to try."""

    def __init__(
        self,
        model: DiagramModel,
        scene: Scene,
        free: Array,
        beliefs: Array,
        known: Array,
        without: Collection[str] = (),
    ) -> None:
        self._model, self._free, self._beliefs, self._without = model, free, beliefs, without
        grouping = model.description.split != "never"
        graph = build_graph(scene, free, model.links) if grouping else NO_LINKS
        members = propose(scene, free, graph) if grouping else whole_strokes(scene, free)
        groups = Groups(scene, distinct(np.concatenate([known, members])))
        fits = model.forms.match(groups)
        self._costs = fits.costs
        if grouping and "descriptions" not in without:
            members = distinct(np.concatenate([groups.members, model.forms.expected(groups, fits) & free]))
            if len(members) > len(groups):
                groups = Groups(scene, members)
                self._costs = np.concatenate([fits.costs, model.forms.match(groups, len(fits.costs)).costs])
        self.groups = groups
        self.evidence = {
            "segments": evidence.segments(groups),
            "descriptions": evidence.descriptions(model.forms.by_kind(self._costs)),
            "appearance": looks_of(groups.members, scene.paths, scene.stroke, model.axes),
            "order": evidence.order(groups),
            "graph": evidence.surroundings(groups, graph),
        }

    def run(self) -> Choice:
        if self._model.judge:
            self.look_again()
        return self._choose(self._judge())

    def look_again(self) -> None:
        """Add the evidence that a first reading gives."""
        groups, chances = self.groups, self._judge()
        beliefs = self._choose(chances).beliefs
        self.evidence["succession"] = evidence.succession(groups, beliefs)
        self.evidence["patterns"] = evidence.patterns(groups, beliefs)
        if constellation := self._model.constellation:
            self.evidence["constellation"] = constellation.evidence(
                self._model.description, groups, chances, self._free
            )

    def _judge(self) -> Array:
        """For each group, the chance of each kind and then of none."""
        model, first = self._model, self.groups.first
        if model.judge:
            heard = {source: block for source, block in self.evidence.items() if source not in self._without}
            chances = model.judge(model.rows(heard))
        else:
            chances = model.forms.chances(self.groups, self._costs)
        fixed = ~self._free[first]
        chances[fixed, :-1] = self._beliefs[first[fixed]]
        return chances

    def _choose(self, chances: Array) -> Choice:
        """The symbols that put most ink right, as far as the chances tell. Other ink is filler."""
        groups, fillers, weights = self.groups, self._model.description.fillers, self.groups.scene.weights
        by_piece = np.maximum(-pool(np.ascontiguousarray(groups.members.T), -chances[:, :-1], True), 0)
        as_filler = _FILLER_DISCOUNT * by_piece[:, fillers].max(axis=1) + _LEAST_BELIEF
        as_symbol = chances[:, :-1] * ~fillers
        ink, forgone = groups.total(np.column_stack([weights, weights * as_filler])).T
        belief = as_symbol.max(axis=1) * self._free[groups.first]
        picks = pack(groups.members, (ink + _SYMBOL_WORTH * belief) * belief - forgone)
        beliefs = np.where(
            self._free[:, None], by_piece / np.maximum(by_piece.sum(axis=1, keepdims=True), 1), self._beliefs
        )
        pick, piece = np.nonzero(groups.members[picks])
        beliefs[piece] = chances[picks[pick], :-1]
        return Choice(picks, as_symbol[picks].argmax(axis=1), beliefs)


def pack(members: Array, gains: Array) -> Array:
    """Groups that share no piece, with the greatest gain that a beam of bounded width finds."""
    contenders = np.argsort(-gains, kind="stable")[: max(_CONTENDERS, members.shape[1] // 2)]
    contenders = contenders[gains[contenders] > 0]
    firsts = members[contenders].argmax(axis=1).tolist()
    masks = map(int.from_bytes, np.packbits(members[contenders], axis=1))
    bits = -(-members.shape[1] // 8) * 8
    beam: list[tuple[float, int, tuple[int, ...]]] = [(0.0, 0, ())]
    for first, group, gain, mask in sorted(
        zip(firsts, contenders.tolist(), gains[contenders].tolist(), masks, strict=True)
    ):
        beam += [
            (total + gain, used | mask, (*picks, group)) for total, used, picks in beam if not used & mask
        ]
        # Of readings that leave the same later pieces free, only the best can win.
        later = (1 << bits - first) - 1
        beam = sorted({reading[1] & later: reading for reading in sorted(beam)}.values())[-_BEAM:]
    return np.array(beam[-1][2], np.int64)
