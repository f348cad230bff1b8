"""Strokes and drawings. x grows right and y down, `t` is seconds and `p` runs from 0 to 1."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tenpast_protocols.errors import InkError
from tenpast_protocols.symbols import Symbol

Floats = NDArray[np.float64]
Units = Literal["mm", "px"]

# Far beyond any page or epoch, yet small enough that no kernel overflows.
MAX_MAGNITUDE = 1e15


class Stroke:
    """The samples from one pen-down to its pen-up, exactly as given. There may be one, or none."""

    __slots__ = ("p", "t", "x", "y")

    def __init__(
        self, x: ArrayLike, y: ArrayLike, t: ArrayLike | None = None, p: ArrayLike | None = None
    ) -> None:
        self.x = _channel("x", x)
        self.y = _channel("y", y, len(self.x))
        self.t = None if t is None else _channel("t", t, len(self.x))
        self.p = None if p is None else _channel("p", p, len(self.x))

    def __len__(self) -> int:
        return len(self.x)

    def __repr__(self) -> str:
        return f"<Stroke of {len(self)} points>"


@dataclass(frozen=True)
class Drawing:
    id: str
    strokes: tuple[Stroke, ...]
    units: Units | None = None
    symbols: tuple[Symbol, ...] | None = None
    writer: str | None = None
    group: str | None = None


def _channel(name: str, values: ArrayLike, length: int | None = None) -> Floats:
    try:
        channel = np.array(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InkError(f"{name} must be a list of numbers") from None
    if channel.ndim != 1:
        raise InkError(f"{name} must be a flat list of numbers")
    if length is not None and len(channel) != length:
        raise InkError(f"{name} has {len(channel)} values but x has {length}")
    usable = np.abs(channel) <= MAX_MAGNITUDE
    if not usable.all():
        point = int(usable.argmin())
        raise InkError(f"{name}[{point}] is {channel[point]}, not a finite number within ±{MAX_MAGNITUDE:g}")
    return channel
