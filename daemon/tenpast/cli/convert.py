"""`tenpast label` and `tenpast export`: the commands that read files."""

import json
import os
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from tenpast.cli.options import AsJson, Model
from tenpast.cli.terminal import complain, printable, summarise
from tenpast_protocols.errors import InkError, JournalDamage, TenpastError

if TYPE_CHECKING:
    from tenpast_protocols.ink import Drawing

Files = Annotated[
    list[Path], Argument(metavar="FILE...", help="Ink JSON (.json, .jsonl) or journals (.tpj).")
]


class Mode(StrEnum):
    clock = "clock"


class Format(StrEnum):
    jsonl = "jsonl"


def label(
    files: Files,
    mode: Annotated[Mode, Option(help="What the drawings are of.")] = Mode.clock,
    model: Model = None,
    as_json: AsJson = False,
) -> None:
    """Label the drawings in files."""
    import msgspec

    from tenpast.clock.engine import read_drawing
    from tenpast.clock.model import ClockModel
    from tenpast_protocols.recording import RecordedDrawing

    weights, inputs = ClockModel.load(model), _Inputs(files, truth=False)
    for drawing in inputs:
        reading = read_drawing(drawing.strokes, weights)
        symbols = [symbol.to_json() for symbol in reading.symbols]
        result = {"id": drawing.id, "symbols": symbols, "quarter_turns": reading.quarter_turns}
        caveat = ""
        if isinstance(drawing, RecordedDrawing):
            result["recording"] = msgspec.to_builtins(drawing.recording)
            caveat = "; ink may be missing" if drawing.recording.gaps else ""
        print(json.dumps(result) if as_json else f"{printable(drawing.id)}: {summarise(symbols)}{caveat}")
    raise Exit(inputs.failed)


def export(
    files: Files,
    to: Annotated[Format, Option(help="The format to write.")],
    out: Annotated[Path, Option(metavar="PATH", help="The file to write.")],
    force: Annotated[bool, Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Convert journals and ink files."""
    from tempfile import TemporaryDirectory

    from tenpast_protocols.files import ink_json

    if os.path.lexists(out) and not (force and out.is_file()):
        raise TenpastError(f"{out} exists" + "; --force replaces it" * out.is_file())
    if out.suffix.lower() == ".tpj" or any(out.resolve() == file.resolve() for file in files):
        raise TenpastError(f"{out} would take the place of a journal or an input")
    if not out.parent.is_dir():
        raise TenpastError(f"{out.parent} is not a folder")
    inputs = _Inputs(files, truth=True)
    with TemporaryDirectory(dir=out.parent, prefix=".tenpast-") as folder:
        draft = Path(folder, out.name)
        with draft.open("w") as file:
            for drawing in inputs:
                print(json.dumps(ink_json.to_json(drawing), separators=(",", ":")), file=file)
        if draft.stat().st_size or not inputs.failed:
            draft.replace(out)
    raise Exit(inputs.failed)


class _Inputs:
    """The drawings in some files. What can't be read is reported and passed over."""

    def __init__(self, files: list[Path], truth: bool) -> None:
        self._files, self._truth = files, truth
        self.failed = 0

    def __iter__(self) -> Iterator["Drawing"]:
        from tenpast_protocols.files import read_drawings

        for file in self._files:
            for item in read_drawings(file, truth=self._truth):
                if isinstance(item, InkError):
                    complain(item)
                    self.failed |= not isinstance(item, JournalDamage)
                else:
                    yield item
