"""Labelled ink for `train` and `eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tenpast.cli.terminal import complain
from tenpast_protocols.errors import InkError

if TYPE_CHECKING:
    from tenpast.training.trainer import Trainer
    from tenpast_protocols.ink import Drawing

CorpusOption = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Public digits and tremor for simulated clocks; see docs/model.md."),
]


def read_labelled(files: list[Path], trainer: "Trainer") -> tuple[list["Drawing"], bool]:
    """The drawings that have the mode's labels, and whether all did. Each that doesn't is reported."""
    from tenpast_protocols.files import read_drawings

    drawings, problems = [], []
    for path in files:
        for drawing in read_drawings(path):
            if isinstance(drawing, InkError):
                problems.append(str(drawing))
                continue
            try:
                trainer.check(drawing)
                drawings.append(drawing)
            except InkError as error:
                problems.append(f"{path}: {error}")
    for problem in problems:
        complain(problem)
    if files and not drawings:
        raise InkError("there are no labelled drawings to use")
    return drawings, not problems
