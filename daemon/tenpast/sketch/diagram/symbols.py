"""From chosen pieces to symbols, and what each is joined to."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from tenpast.geometry.jit import Array
from tenpast.sketch.diagram.description import Description
from tenpast.sketch.diagram.groups import Groups
from tenpast.sketch.diagram.kernels.groups import reach
from tenpast.sketch.diagram.scene import FAR, Scene
from tenpast.sketch.diagram.search import Choice
from tenpast_protocols.symbols import Alternative, Symbol

Part = tuple[int, int, int]
Spot = tuple[int, int]
"""A stroke, and a point of it."""

_ALTERNATIVES, _DOUBT = 3, 0.6
_WIRE_REACH, _TOUCH, _LINK_REACH = 0.22, 0.04, 1.0  # in the scene's units


@dataclass(frozen=True, eq=False)
class Found:
    """A symbol's joins name ink, and not other symbols, so that they outlast a change of mind about those."""

    symbol: Symbol
    parts: tuple[Part, ...]
    tail: tuple[Spot, ...] = ()
    head: tuple[Spot, ...] = ()
    touches: tuple[Spot, ...] = ()


def merged(parts: Iterable[Part]) -> tuple[Part, ...]:
    runs: list[Part] = []
    for stroke, first, end in sorted(parts):
        if runs and runs[-1][0] == stroke and runs[-1][2] >= first:
            runs[-1] = (stroke, runs[-1][1], max(end, runs[-1][2]))
        else:
            runs.append((stroke, first, end))
    return tuple(runs)


def symbol_of(kind: str, parts: Iterable[Part], **fields: Any) -> Symbol:
    runs = merged(parts)
    return Symbol(kind, tuple(dict.fromkeys(stroke for stroke, _, _ in runs)), parts=runs, **fields)


def chosen_symbols(
    description: Description, groups: Groups, choice: Choice, free: Array
) -> Iterator[tuple[Symbol, list[int]]]:
    """Each symbol with its pieces. What the picks leave is filler, a symbol to each run of one kind."""
    scene, beliefs = groups.scene, choice.beliefs
    picked = groups.members[choice.picks]
    chosen = [
        (kind, np.flatnonzero(pieces).tolist()) for kind, pieces in zip(choice.kinds, picked, strict=True)
    ]
    as_filler = ((beliefs + 1e-9) * description.fillers).argmax(axis=1).tolist()
    left = enumerate(np.flatnonzero(free & ~picked.any(axis=0)).tolist())
    for (kind, *_), run in groupby(left, lambda at: (as_filler[at[1]], scene.stroke[at[1]], at[1] - at[0])):
        chosen.append((kind, [piece for _, piece in run]))
    lines = beliefs.astype(float).round(4)
    for kind, pieces in chosen:
        chances = lines[max(pieces, key=scene.lengths.__getitem__)].tolist()
        ranked = sorted(range(len(chances)), key=chances.__getitem__, reverse=True)
        others = [
            Alternative(description.kinds[k], chances[k]) for k in ranked[: _ALTERNATIVES + 1] if k != kind
        ]
        symbol = symbol_of(
            description.kinds[kind],
            (scene.parts[piece] for piece in pieces),
            confidence=chances[kind],
            doubtful=chances[kind] < _DOUBT,
            alternatives=tuple(others[:_ALTERNATIVES]),
        )
        yield symbol, pieces


def with_joins(
    description: Description, scene: Scene, kinds: Array, symbols: Sequence[tuple[Symbol, list[int]]]
) -> Iterator[Found]:
    """`kinds` gives the kind of every piece in the scene, or -1."""

    def pieces_of(names: Collection[str]) -> Array:
        return np.asarray(np.array([*(kind in names for kind in description.kinds), False])[kinds])

    wires, bodies = description.having("wire"), description.having("symbol")
    conducting = pieces_of([*wires, *bodies])
    links = [pieces for symbol, pieces in symbols if description.shapes[symbol.kind].role == "link"]
    from_tips = iter(reach(Groups(scene, scene.flags(links)).tips.ravel(), scene.paths) if links else ())
    for symbol, pieces in symbols:
        shape, parts = description.shapes[symbol.kind], symbol.parts or ()
        if shape.role == "link":
            barred = FAR * ~pieces_of(shape.joins or bodies)
            tail, head = (_nearest(scene, next(from_tips) + barred, _LINK_REACH) for _ in range(2))
            yield Found(symbol, parts, tail, head)
        elif wires and shape.role in ("wire", "symbol"):
            limit = _WIRE_REACH if shape.role == "wire" else _TOUCH
            yield Found(symbol, parts, touches=_touched(scene, pieces, conducting, limit))
        else:
            yield Found(symbol, parts)


def _nearest(scene: Scene, distances: Array, limit: float) -> tuple[Spot, ...]:
    piece = distances.argmin()
    return (scene.parts[piece][:2],) if distances[piece] < limit else ()


def _touched(scene: Scene, pieces: list[int], conducting: Array, limit: float) -> tuple[Spot, ...]:
    """What each run of pieces goes on into, or else the nearest thing to its end."""
    touched: list[Spot] = []
    barred = FAR * ~conducting
    barred[pieces] = FAR
    for piece in pieces:
        for step, probe, lifted in ((-1, 0, scene.opens), (1, 2, scene.closes)):
            if lifted[piece]:
                touched += _nearest(scene, scene.reaches[piece, probe] + barred, limit)
            elif not barred[piece + step]:
                touched.append(scene.parts[piece + step][:2])
    return tuple(touched)
