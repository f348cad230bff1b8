"""A symbol in the making, and the strokes that draw it."""

from dataclasses import dataclass
from typing import NamedTuple

from tenpast.training.simulation.curves import Curve


@dataclass(eq=False)
class Mark:
    kind: str
    value: int | None = None
    roman: bool | None = None
    hand: str | None = None
    points_at: int | None = None
    replaced: bool = False

    def drawn_as(self, curves: list[Curve]) -> list["Trace"]:
        return [Trace(curve, (self,)) for curve in curves]


class Trace(NamedTuple):
    curve: Curve
    marks: tuple[Mark, ...]
