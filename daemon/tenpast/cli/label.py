"""`tenpast label`."""

import json
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

from typer import Exit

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
from tenpast.cli.options import AsJson, Model
from tenpast.cli.reading import Attempt, FirstStroke, Jobs, Mode, PrintedFace, Target, labeller_for
from tenpast.cli.terminal import printable, summarise

if TYPE_CHECKING:
    from tenpast.study.case import Case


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
