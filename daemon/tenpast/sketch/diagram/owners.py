"""The current reading, kept so that changing a patch of it costs the same on a page of any size."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from tenpast.sketch.diagram.joins import Found, Spot
from tenpast_protocols.symbols import Symbol

Join = tuple[Found, Found]


class Revision(NamedTuple):
    dropped: Collection[Found]
    added: Collection[Found]


@dataclass
class Owners:
    of_stroke: dict[int, tuple[Found, ...]] = field(default_factory=dict)
    _joined_to_stroke: dict[int, tuple[Found, ...]] = field(default_factory=dict)
    _joins: dict[Found, tuple[Join, ...]] = field(default_factory=dict)

    def copy(self) -> "Owners":
        return Owners(dict(self.of_stroke), dict(self._joined_to_stroke), dict(self._joins))

    def at(self, spot: Spot) -> Found | None:
        for found in self.of_stroke.get(spot[0], ()):
            for stroke, first, end in found.parts:
                if stroke == spot[0] and first <= spot[1] < end:
                    return found
        return None

    def revise(self, revision: Revision) -> None:
        for old in revision.dropped:
            del self._joins[old]
            for index, stroke in self._entries(old):
                index[stroke] = tuple([found for found in index[stroke] if found is not old])
        for new in revision.added:
            for index, stroke in self._entries(new):
                index[stroke] = (*index.get(stroke, ()), new)
        changed = {stroke for found in chain(*revision) for stroke in found.symbol.strokes}
        for found in set(revision.added).union(
            *(self._joined_to_stroke.get(stroke, ()) for stroke in changed)
        ):
            self._joins[found] = tuple(self._resolved(found))

    def listed(self) -> tuple[tuple[Symbol, ...], tuple[tuple[int, int], ...]]:
        """The symbols in the order in which they were begun, and the pairs of them that are joined."""
        founds = sorted(self._joins, key=attrgetter("parts"))
        places = dict(zip(founds, range(len(founds)), strict=True))
        pairs = dict.fromkeys([(places[a], places[b]) for found in founds for a, b in self._joins[found]])
        return tuple(map(attrgetter("symbol"), founds)), tuple(pairs)

    def _entries(self, found: Found) -> Iterator[tuple[dict[int, tuple[Found, ...]], int]]:
        yield from ((self.of_stroke, stroke) for stroke in found.symbol.strokes)
        yield from (
            (self._joined_to_stroke, stroke) for stroke, _ in chain(found.tail, found.head, found.touches)
        )

    def _resolved(self, found: Found) -> Iterator[Join]:
        def others(spots: tuple[Spot, ...]) -> list[Found]:
            return [other for other in map(self.at, spots) if other and other is not found]

        yield from ((other, found) for other in others(found.tail))
        yield from ((found, other) for other in others(found.head))
        yield from (
            (found, other) if found.parts < other.parts else (other, found) for other in others(found.touches)
        )
