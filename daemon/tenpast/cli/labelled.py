"""Labelled ink for `train` and `eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tenpast.cli.terminal import complain
from tenpast_protocols.errors import InkError

if TYPE_CHECKING:
    from tenpast_protocols.ink import Drawing

CorpusOption = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Public digits and tremor for simulated clocks; see docs/model.md."),
]


def read_labelled(files: list[Path]) -> tuple[list["Drawing"], bool]:
    """The drawings that have clock labels, and whether all did. Each that doesn't is reported."""
    from tenpast.training.truth import clocks_of
    from tenpast_protocols.files import read_drawings

    drawings, whole = [], True
    for path in files:
        for drawing in read_drawings(path):
            try:
                if isinstance(drawing, InkError):
                    raise drawing
                if not list(clocks_of(drawing)):
                    raise InkError(f"{path}: drawing {drawing.id} has no labelled clock symbols")
                drawings.append(drawing)
            except InkError as error:
                complain(error)
                whole = False
    if files and not drawings:
        raise InkError("there are no labelled drawings to use")
    return drawings, whole
