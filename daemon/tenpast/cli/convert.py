"""`tenpast label` and `tenpast export`: the commands that read files."""

import json
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from tenpast.cli.options import AsJson, Model, ModeOption
from tenpast.cli.output import Force, Out, output
from tenpast.cli.terminal import complain, printable, summarise
from tenpast_protocols.errors import InkError, JournalDamage, TenpastError

if TYPE_CHECKING:
    from tenpast_protocols.ink import Drawing

Files = Annotated[
    list[Path], Argument(metavar="FILE...", help="Ink JSON (.json, .jsonl) or journals (.tpj).")
]


class Format(StrEnum):
    jsonl = "jsonl"


def label(
    files: Files,
    mode: ModeOption = "clock",
    model: Model = None,
    target: Annotated[
        str | None, Option(metavar="H:MM", help="The time asked for. [default: the journal's, or 11:10]")
    ] = None,
    printed_face: Annotated[
        str | None, Option(metavar="X,Y,RADIUS", help="The circle printed on the form, or `unknown`.")
    ] = None,
    attempt: Annotated[int | None, Option(min=1, help="Which clock on the page to score.")] = None,
    as_json: AsJson = False,
) -> None:
    """Label and assess the drawings in files."""
    from msgspec.structs import replace

    from tenpast.assessment.engine import read_finished
    from tenpast.clock.model import ClockModel
    from tenpast_protocols.files.ink_json import circumstances
    from tenpast_protocols.recording import RecordedDrawing
    from tenpast_protocols.setup import Setup

    stated = _form_fields(target, printed_face)
    weights, inputs = ClockModel.load(model), _Inputs(files, truth=False)
    for drawing in inputs:
        recorded = drawing if isinstance(drawing, RecordedDrawing) else None
        setup = recorded.setup if recorded else Setup()
        setup = replace(setup, form=replace(setup.form, **stated), attempt=attempt or setup.attempt)
        try:
            reading, assessment = read_finished(drawing, setup, weights)
        except InkError as error:
            inputs.refuse(InkError(f"{drawing.id}: {error}"))
            continue
        symbols = [symbol.to_json() for symbol in reading.symbols]
        if as_json:
            result = {"id": drawing.id, "symbols": symbols, "quarter_turns": reading.quarter_turns}
            print(json.dumps(result | assessment | (circumstances(recorded) if recorded else {})))
        else:
            caveat = "; ink may be missing" if recorded and recorded.recording.gaps else ""
            print(f"{printable(drawing.id)}: {summarise(symbols)}{caveat}")
    raise Exit(inputs.failed)


def _form_fields(target: str | None, printed_face: str | None) -> dict[str, Any]:
    from tenpast_protocols.setup import Form

    fields: dict[str, Any] = {} if target is None else {"target": target}
    if printed_face == "unknown":
        fields |= {"printed": True, "face": None}
    elif printed_face is not None:
        try:
            x, y, radius = map(float, printed_face.split(","))
        except ValueError:
            raise TenpastError(
                f"--printed-face {printed_face!r} is neither X,Y,RADIUS nor `unknown`"
            ) from None
        fields |= {"printed": True, "face": (x, y, radius)}
    Form(**fields)
    return fields


def export(
    files: Files,
    to: Annotated[Format, Option(help="The format to write.")],
    out: Out,
    force: Force = False,
) -> None:
    """Convert journals and ink files."""
    from tenpast_protocols.files import ink_json

    if any(out.resolve() == file.resolve() for file in files):
        raise TenpastError(f"{out} would take the place of an input")
    inputs = _Inputs(files, truth=True)
    with output(out, force) as file:
        for drawing in inputs:
            print(json.dumps(ink_json.to_json(drawing), separators=(",", ":")), file=file)
        if inputs.failed and not file.tell():
            raise Exit(inputs.failed)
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
                    self.refuse(item)
                else:
                    yield item

    def refuse(self, error: InkError) -> None:
        complain(error)
        self.failed |= not isinstance(error, JournalDamage)
