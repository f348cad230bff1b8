"""Each recording's histogram, and each stroke's features, as CSV."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from tenpast.geometry.jit import Array
from tenpast.strokemap.features import NAMES, stroke_features
from tenpast.strokemap.kohonen import CELLS, StrokeMap
from tenpast_protocols.files.cells import inert
from tenpast_protocols.ink import Drawing


class Recording(NamedTuple):
    """What is kept of a drawing while the rest are read."""

    id: str
    writer: str
    group: str
    strokes: Array

    @classmethod
    def of(cls, drawing: Drawing) -> "Recording":
        writer = drawing.writer or drawing.origin.participant or ""
        return cls(drawing.id, writer, drawing.group or "", stroke_features(drawing))


def write_histograms(path: Path, recordings: Sequence[Recording], strokemap: StrokeMap) -> None:
    rows = (
        (*map(inert, each[:3]), len(each.strokes), *strokemap.histogram(each.strokes).tolist())
        for each in recordings
    )
    _write(path, ("id", "writer", "group", "strokes", *(f"cell_{cell}" for cell in range(CELLS))), rows)


def write_strokes(path: Path, recordings: Sequence[Recording], strokemap: StrokeMap) -> None:
    rows = (
        (inert(each.id), index, cell, *features)
        for each in recordings
        for index, (cell, features) in enumerate(
            zip(
                strokemap.cells(each.strokes).tolist(),
                each.strokes.astype(float).round(4).tolist(),
                strict=True,
            )
        )
    )
    _write(path, ("id", "stroke", "cell", *NAMES), rows)


def _write(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(header)
        table.writerows(rows)
