"""Symbols in the making, whose strokes are still numbered within their own clock."""

from dataclasses import dataclass, field
from typing import Any

from tenpast.clock.records import KINDS
from tenpast_protocols.symbols import Symbol

Runner = tuple[str, float, int | None]  # a next-best reading's kind, confidence and value


@dataclass(eq=False, slots=True)
class Draft:
    kind: str
    strokes: list[int]
    confidence: float = 1.0
    runners_up: tuple[Runner, ...] = ()
    place: complex = 0j
    """The middle of a numeral. For a hand, its tip in radii from the hub."""
    replaced: bool = False
    details: dict[str, Any] = field(default_factory=dict)
    replaced_by: "Draft | None" = None
    correction: Symbol | None = None

    @classmethod
    def held(cls, symbol: Symbol, strokes: list[int]) -> "Draft":
        return cls(symbol.kind, strokes, replaced=symbol.replaced, correction=symbol)

    def suggest(self, name: str, value: Any) -> None:
        """Set a detail, unless a person has."""
        stated = getattr(self.correction, name, None)
        self.details[name] = value if stated is None else stated


def draft_of(kind: int, strokes: list[int], beliefs: list[list[float]]) -> Draft:
    """A symbol is as sure as its least sure stroke."""
    weakest = min([beliefs[stroke] for stroke in strokes], key=lambda belief: belief[kind])
    chance, other = max([(chance, other) for other, chance in enumerate(weakest) if other != kind])
    return Draft(KINDS[kind], strokes, round(weakest[kind], 2), ((KINDS[other], round(chance, 2), None),))
