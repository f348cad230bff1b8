"""The incremental engine. Each stroke reopens a bounded patch of the reading around it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tenpast.sketch.diagram.corrections import checked
from tenpast.sketch.diagram.model import DiagramModel, model_for
from tenpast.sketch.diagram.page import Page, Trace
from tenpast.sketch.diagram.scene import Scene
from tenpast.sketch.diagram.search import Search
from tenpast.sketch.diagram.symbols import Found, Spot, chosen_symbols, with_joins
from tenpast_protocols.ink import Stroke
from tenpast_protocols.symbols import Reading, Symbol

_REOPENED_PIECES, _REOPENED_OF_A_FIGURE, _OVERDRAFT = 32, 80, 16
_MOST_FREE = 84


class Revision(NamedTuple):
    dropped: Collection[Found]
    added: Collection[Found]


class Owners(dict[int, tuple[Found, ...]]):
    """The symbols that have ink in each stroke."""

    def revise(self, revision: Revision) -> None:
        for old in revision.dropped:
            for stroke in old.symbol.strokes:
                self[stroke] = tuple(found for found in self[stroke] if found is not old)
        for new in revision.added:
            for stroke in new.symbol.strokes:
                self[stroke] = (*self.get(stroke, ()), new)

    def at(self, spot: Spot) -> Found | None:
        for found in self.get(spot[0], ()):
            for stroke, first, end in found.parts:
                if stroke == spot[0] and first <= spot[1] < end:
                    return found
        return None


class DiagramEngine:
    """Reads one sketch. `domain` is a shipped mode's name, the path of a model or description, or a model.

    `without` names sources of evidence to ignore, which shows what they add.
    """

    def __init__(self, domain: str | Path | DiagramModel, *, without: Collection[str] = ()) -> None:
        if not isinstance(domain, DiagramModel):
            domain = model_for("diagram", Path(domain)) if Path(domain).suffix else model_for(str(domain))
        self.model, self._without = domain, without
        self._page = Page(junctions=domain.description.split == "junctions")
        self._owners = Owners()
        self._held: list[Found] = []
        self._excluded: frozenset[int] = frozenset()
        self._remembered: dict[object, Revision] = {}

    def add(self, stroke: Stroke) -> Reading:
        """Take the next stroke and return the reading of everything so far."""
        return self.extend((stroke,))

    def extend(self, strokes: Iterable[Stroke]) -> Reading:
        for stroke in strokes:
            if trace := self._page.add(stroke):
                near = [self._page.traces[index] for index in sorted(self._page.around(trace.index))]
                self._owners.revise(self._reread(near, self._owners, trace.index))
        return self.finish()

    def hold(self, symbols: Sequence[Symbol], excluded: Collection[int] = ()) -> Reading:
        """Replace all corrections: `symbols` are kept as given, and `excluded` strokes count for nothing."""
        self._held = checked(symbols, excluded, self._page, self.model.description.kinds)
        self._excluded = frozenset(excluded)
        return self.finish()

    def finish(self) -> Reading:
        """The reading of the whole drawing."""
        owners = self._corrected() if self._held or self._excluded else self._owners
        founds = sorted({found for each in owners.values() for found in each}, key=lambda found: found.parts)
        symbols = [found.symbol for found in founds]
        symbols += [Symbol("other", (i,), corrected=True, excluded=True) for i in sorted(self._excluded)]
        connections = None if self.model.description.figure else _connections(founds, owners)
        return Reading(self._page.count, tuple(symbols), connections=connections)

    def _corrected(self) -> Owners:
        """Corrections are laid over the plain reading, so it doesn't matter when they were made."""
        owners, traces = Owners(self._owners), dict(self._page.traces)
        claimed = [part for found in self._held for part in found.parts]
        claimed += [(i, 0, len(traces[i].stroke)) for i in self._excluded if i in traces]
        displaced = set()
        for stroke, first, end in claimed:
            traces[stroke] = traces[stroke].cut_at((first, end))
            spots = ((stroke, cut) for cut in traces[stroke].cuts if first <= cut < end)
            displaced |= {found for spot in spots if (found := owners.at(spot))}
        owners.revise(Revision(displaced, self._held))
        remembered, self._remembered = self._remembered, {}
        for seed in sorted({stroke for found in displaced for stroke in found.symbol.strokes}):
            near = [
                traces[i] for i in sorted(self._page.around(seed, self._excluded)) if i not in self._excluded
            ]
            if near:
                latest = near[-1].index == self._page.latest
                key = (seed, latest, *((trace.index, trace.cuts, owners.get(trace.index)) for trace in near))
                self._remembered[key] = remembered.get(key) or self._reread(near, owners, seed)
                owners.revise(self._remembered[key])
        return owners

    def _reread(self, near: Sequence[Trace], owners: Owners, seed: int) -> Revision:
        description, scene = self.model.description, Scene(near, self._page.latest)
        pieces: dict[Found | None, list[int]] = {None: []}
        for piece, part in enumerate(scene.parts):
            pieces.setdefault(owners.at(part[:2]), []).append(piece)
        free = np.zeros(scene.count, bool)
        free[pieces.pop(None)] = True
        symbols = {found: own for found, own in pieces.items() if found}
        reopened = self._reopened(scene, symbols, seed)
        kinds, beliefs = np.full(scene.count, -1), np.zeros((scene.count, len(description.kinds)), np.float32)
        known = []
        for found, own in symbols.items():
            kind = description.kinds.index(found.symbol.kind)
            for piece in own:
                free[piece], kinds[piece], beliefs[piece, kind] = (
                    found in reopened,
                    kind,
                    found.symbol.confidence,
                )
            if not description.fillers[kind] and (description.figure or found in reopened):
                known.append(own)
        chosen = []
        if free.any():
            search = Search(self.model, scene, free, beliefs, scene.flags(known), self._without)
            choice = search.run()
            chosen = list(chosen_symbols(description, search.groups, choice, free))
        for symbol, own in chosen:
            kinds[own] = description.kinds.index(symbol.kind)
        held = [found for found in symbols if found.symbol.corrected and found.parts[0][0] == seed]
        chosen += [(found.symbol, symbols[found]) for found in held]
        return Revision([*reopened, *held], list(with_joins(description, scene, kinds, chosen)))

    def _reopened(self, scene: Scene, symbols: Mapping[Found, list[int]], seed: int) -> set[Found]:
        """The symbols nearest to the seed in space and time, as many as the budget of pieces allows."""
        steps = np.abs(scene.index - seed)
        remoteness = scene.gaps[steps == steps.min()].min(axis=0) + 0.08 * np.minimum(steps, 5)
        distances, present = remoteness.tolist(), set(scene.index.tolist())
        budget = _REOPENED_OF_A_FIGURE if self.model.description.figure else _REOPENED_PIECES
        budget, reopened = min(budget, _MOST_FREE - int((scene.index == seed).sum())), set()
        for found, own in sorted(symbols.items(), key=lambda item: min(map(distances.__getitem__, item[1]))):
            whole = not found.symbol.corrected and present.issuperset(found.symbol.strokes)
            if whole and budget > max(len(own) - _OVERDRAFT, 0):
                reopened.add(found)
                budget -= len(own)
        return reopened


def _connections(founds: Sequence[Found], owners: Owners) -> tuple[tuple[int, int], ...]:
    places: dict[Found | None, int] = {found: place for place, found in enumerate(founds)}
    pairs: dict[tuple[int, int], None] = {}
    for place, found in enumerate(founds):
        for spot in found.sources:
            pairs[places.get(owners.at(spot), place), place] = None
        for spot in found.targets:
            other = places.get(owners.at(spot), place)
            if (other, place) not in pairs:
                pairs[place, other] = None
    return tuple(pair for pair in pairs if pair[0] != pair[1])
