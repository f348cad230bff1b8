"""Labelled ink for `train` and `eval`."""

from collections.abc import Iterator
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


def read_files(files: list[Path]) -> Iterator["Drawing | InkError"]:
    """The drawings in files and folders of any format, and whatever went wrong."""
    return (item for _, item in _located(files))


def _located(files: list[Path]) -> Iterator[tuple[object, "Drawing | InkError"]]:
    from tenpast.study.sources import Sources
    from tenpast_protocols.files import read_drawings

    for source in Sources(files).found:
        if isinstance(source, str):
            yield from ((source, item) for item in read_drawings(Path(source)))
        elif isinstance(source, InkError):
            yield None, source
        elif source.has_ink:
            try:
                yield source.journals, source.load().drawing
            except InkError as error:
                yield None, error


def read_labelled(files: list[Path], trainer: "Trainer") -> tuple[list["Drawing"], bool]:
    """The drawings that have the mode's labels, and whether all did. Each that doesn't is reported."""
    drawings, problems = [], []
    for path, drawing in _located(files):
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
