"""`tenpast label`, and the options that it shares with `export`."""

import json
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from tenpast.cli.archives import (
    Files,
    FullPressure,
    LengthUnit,
    Manifest,
    TimeUnit,
    described,
    give,
    read_each,
)
from tenpast.cli.options import MODE_HELP, AsJson, Model, finite
from tenpast.cli.terminal import printable, summarise
from tenpast_protocols.errors import TenpastError

if TYPE_CHECKING:
    from tenpast.study.case import Case
    from tenpast.study.labeller import Labeller

Mode = Annotated[
    str | None, Option("--mode", metavar="MODE", help=f"{MODE_HELP} [default: the journal's, or clock]")
]
Target = Annotated[
    str | None, Option(metavar="H:MM", help="The time asked for. [default: the journal's, or 11:10]")
]
PrintedFace = Annotated[
    str | None, Option(metavar="X,Y,RADIUS", help="The circle printed on the form, or `unknown`.")
]
Attempt = Annotated[int | None, Option(min=1, metavar="N", help="Which clock on the page to score.")]
FirstStroke = Annotated[
    float,
    Option(
        metavar="SECONDS",
        callback=finite,
        help="How far into an imported drawing's transcript the pen first touches.",
    ),
]
Jobs = Annotated[
    int | None, Option(min=1, metavar="N", help="How many processes. [default: one for each core]")
]


def label(
    files: Files,
    mode: Mode = None,
    model: Model = None,
    target: Target = None,
    printed_face: PrintedFace = None,
    attempt: Attempt = None,
    manifest: Manifest = None,
    length_unit: LengthUnit = None,
    time_unit: TimeUnit = None,
    full_pressure: FullPressure = None,
    first_stroke: FirstStroke = 0,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Label the drawings in files and folders, and assess clocks."""
    options = described(
        manifest,
        length_unit,
        time_unit,
        full_pressure,
        labeller=labeller_for(mode, model, target, printed_face, attempt),
        first_stroke=first_stroke,
        relabel=True,
    )
    lines, account = read_each(files, options, partial(_line, as_json), jobs)
    with closing(lines):
        for line in lines:
            print(line)
    if not give(account):
        raise Exit(1)


def labeller_for(
    mode: str | None, model: Path | None, target: str | None, printed_face: str | None, attempt: int | None
) -> "Labeller":
    from tenpast.study.labeller import Labeller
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
    Form(**fields)  # refuses a bad time or circle
    return Labeller(mode, model, fields, attempt)


def _line(as_json: bool, case: "Case") -> str | None:
    from tenpast_protocols.files.ink_json import circumstances
    from tenpast_protocols.recording import RecordedDrawing

    if case.is_blank:
        return None
    drawing, reading = case.drawing, case.result.reading.to_json()
    recorded = drawing if isinstance(drawing, RecordedDrawing) else None
    file = case.file if case.options.has_namesakes else None
    place = {name: getattr(drawing.origin, name) for name in ("test", "participant", "visit", "condition")}
    if not as_json:
        caveat = "; ink may be missing" if recorded and recorded.recording.gaps else ""
        name = f"{file}: {drawing.id}" if file else drawing.id
        if place["participant"]:
            name += (
                f" ({', '.join(filter(None, [place['participant'], place['visit'], place['condition']]))})"
            )
        return f"{printable(name)}: {summarise(reading['symbols'])}{caveat}"
    known = place | {"group": drawing.group, "file": file, "notes": case.notes}
    return json.dumps(
        {
            "id": drawing.id,
            "model": case.result.model,
            **reading,
            **case.result.assessment,
            **(circumstances(recorded) if recorded else {}),
        }
        | {name: value for name, value in known.items() if value}
    )
