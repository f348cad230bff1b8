"""Reading a scene: groups are proposed and judged bottom-up, then again in the light of that reading."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from tenpast.geometry.jit import Array
from tenpast.sketch.diagram import evidence
from tenpast.sketch.diagram.graph import Graph, build_graph, distinct, propose, whole_strokes
from tenpast.sketch.diagram.groups import Groups
from tenpast.sketch.diagram.kernels.groups import looks_of, pool
from tenpast.sketch.diagram.model import DiagramModel
from tenpast.sketch.diagram.scene import Scene

Evidence = dict[str, Array]
TOP_DOWN = ("succession", "patterns", "constellation")

_BEAM, _CONTENDERS = 24, 64
_FILLER_DISCOUNT = 0.6
_SURE, _WORTH_A_LOOK = 0.9, 0.1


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
        self.model, self.scene, self._free, self._beliefs, self._without = (
            model,
            scene,
            free,
            beliefs,
            without,
        )
        self._grouping = model.description.split != "never"
        if self._grouping:
            self._graph = build_graph(scene, free, model.links)
            members = propose(scene, free, self._graph)
        else:
            self._graph, members = Graph(np.zeros((0, 2), np.int64), np.zeros(0)), whole_strokes(scene, free)
        members = np.concatenate([known, members])
        self.groups = Groups(scene, members[distinct(members)])
        self._costs, self._poses = model.forms.match(self.groups)
        self.evidence = self._bottom_up(self.groups, self._costs)

    def run(self) -> Choice:
        if self.model.judge:
            self.look_again()
        return self._choose(self.judge(self.groups, self.evidence))

    def look_again(self) -> None:
        """Add the groups and the evidence that a first reading gives."""
        chances = self.judge(self.groups, self.evidence)
        first = self._choose(chances)
        if self._grouping and "descriptions" not in self._without:
            chances = self._add_expected(chances)
        self.evidence["succession"] = evidence.succession(self.groups, first.beliefs)
        self.evidence["patterns"] = evidence.patterns(self.groups, first.beliefs)
        if constellation := self.model.constellation:
            self.evidence["constellation"] = constellation.evidence(
                self.model.description, self.groups, chances
            )

    def judge(self, groups: Groups, blocks: Evidence) -> Array:
        """For each group, the chance of each kind and then of none."""
        if self.model.judge:
            heard = {source: block for source, block in blocks.items() if source not in self._without}
            chances = self.model.judge(self.model.rows(heard))
        else:
            chances = self.model.forms.chances(groups, self._costs)
        fixed = ~self._free[groups.first]
        chances[fixed, :-1] = self._beliefs[groups.first[fixed]]
        return chances

    def _bottom_up(self, groups: Groups, costs: Array) -> Evidence:
        return {
            "segments": evidence.segments(groups),
            "descriptions": evidence.descriptions(self.model.forms.by_kind(costs)),
            "appearance": looks_of(groups.members, self.scene.paths, self.scene.stroke, self.model.axes),
            "order": evidence.order(groups),
            "graph": evidence.surroundings(groups, self._graph),
        }

    def _add_expected(self, chances: Array) -> Array:
        """Try the ink that lies on the form of each half-believed symbol."""
        as_symbol = chances[:, :-1] * ~self.model.description.fillers
        belief, old = as_symbol.max(axis=1), self.groups
        settled = old.members[belief > _SURE].any(axis=0)
        picks = np.flatnonzero((belief > _WORTH_A_LOOK) & ~(old.members & settled).any(axis=1))
        if not len(picks):
            return chances
        expected = self.model.forms.expected(
            old, self._costs, self._poses, picks, as_symbol[picks].argmax(axis=1)
        )
        members = np.concatenate([old.members, expected & self._free])
        members = members[distinct(members)]
        if len(members) == len(old):
            return chances
        new = Groups(self.scene, members[len(old) :])
        blocks = self._bottom_up(new, self.model.forms.match(new)[0])
        self.groups = Groups(self.scene, members)
        self.evidence = {name: np.concatenate([self.evidence[name], block]) for name, block in blocks.items()}
        return np.concatenate([chances, self.judge(new, blocks)])

    def _choose(self, chances: Array) -> Choice:
        """The symbols that put most ink right, as far as the chances tell. Other ink is filler."""
        groups, fillers, weights = self.groups, self.model.description.fillers, self.scene.weights
        by_piece = -pool(np.ascontiguousarray(groups.members.T), -chances[:, :-1], True).clip(max=0)
        as_filler = _FILLER_DISCOUNT * by_piece[:, fillers].max(axis=1)
        as_symbol = chances[:, :-1] * ~fillers
        ink, forgone = groups.total(np.column_stack([weights, weights * as_filler])).T
        picks = pack(groups.members, ink * as_symbol.max(axis=1) * self._free[groups.first] - forgone)
        beliefs = np.where(
            self._free[:, None], by_piece / by_piece.sum(axis=1, keepdims=True).clip(1), self._beliefs
        )
        pick, piece = np.nonzero(groups.members[picks])
        beliefs[piece] = chances[picks[pick], :-1]
        return Choice(picks, as_symbol[picks].argmax(axis=1), beliefs)


def pack(members: Array, gains: Array) -> Array:
    """Groups that share no piece, with the greatest gain that a beam of bounded width finds."""
    contenders = np.argsort(-gains, kind="stable")[: max(_CONTENDERS, members.shape[1] // 2)]
    contenders = contenders[gains[contenders] > 0]
    firsts = members[contenders].argmax(axis=1).tolist()
    masks = (
        int.from_bytes(line, "little") for line in np.packbits(members[contenders], 1, bitorder="little")
    )
    # Readings that leave the same later pieces free need only the best of them kept.
    beam: dict[int, tuple[float, tuple[int, ...]]] = {0: (0.0, ())}
    for first, group, mask in sorted(zip(firsts, contenders.tolist(), masks, strict=True)):
        options = list(beam.items())
        gain = float(gains[group])
        options += [
            (used | mask, (sum_ + gain, (*picks, group)))
            for used, (sum_, picks) in options
            if not used & mask
        ]
        beam = {}
        for used, reading in sorted(options, key=lambda option: -option[1][0]):
            if len(beam) < _BEAM:
                beam.setdefault(used >> first << first, reading)
    return np.array(max(beam.values())[1], np.int64)
