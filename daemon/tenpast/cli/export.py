"""`tenpast label` and `tenpast export`: the commands that read archives."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from enum import StrEnum
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from tenpast.cli.options import MODE_HELP, AsJson, Model
from tenpast.cli.output import Force, drafted
from tenpast.cli.terminal import complain, counted, printable, summarise
from tenpast_protocols.errors import TenpastError

if TYPE_CHECKING:
    from tenpast.study.account import Account
    from tenpast.study.case import Case, Options

Files = Annotated[
    list[Path],
    Argument(
        metavar="FILE",
        help="Journals, ink JSON, .svc, InkML, UNIPEN, .csk or CSV; folders of them; a data folder.",
    ),
]
Mode = Annotated[
    str | None,
    Option(
        "--mode",
        metavar="MODE",
        help=f"{MODE_HELP} [default: the journal's, or clock]",
    ),
]
Target = Annotated[
    str | None, Option(metavar="H:MM", help="The time asked for. [default: the journal's, or 11:10]")
]
PrintedFace = Annotated[
    str | None, Option(metavar="X,Y,RADIUS", help="The circle printed on the form, or `unknown`.")
]
Attempt = Annotated[int | None, Option(min=1, metavar="N", help="Which clock on the page to score.")]
Manifest = Annotated[
    Path | None, Option(metavar="CSV", help="A table of each file's participant, visit and group.")
]
LengthUnit = Annotated[
    str | None,
    Option(metavar="UNIT", help="What x and y count where a file doesn't say: mm, 0.01mm, in, px..."),
]
TimeUnit = Annotated[
    str | None, Option(metavar="UNIT", help="What times count where a file doesn't say: s, ms...")
]
FullPressure = Annotated[
    float | None, Option(metavar="N", help="The pen's highest pressure, where a file doesn't say.")
]
FirstStroke = Annotated[
    float,
    Option(metavar="SECONDS", help="How far into an imported drawing's transcript the pen first touches."),
]
Jobs = Annotated[
    int | None, Option(min=1, metavar="N", help="How many processes. [default: one for each core]")
]

Format = StrEnum(
    "Format",
    (
        "jsonl",
        "json",
        "inkml",
        "svc",
        "csv",
        "samples",
        "strokes",
        "symbols",
        "measures",
        "notes",
        "redcap",
        "bids",
        "fhir",
        "svg",
        "png",
    ),
)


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
    from tenpast.study.case import Options
    from tenpast.study.labeller import Labeller
    from tenpast_protocols.files.units import Scale

    labeller = Labeller(mode, model, _form_fields(target, printed_face), attempt)
    scale = Scale.parse(length_unit, time_unit, full_pressure)
    options = Options(labeller, scale, manifest, first_stroke, relabel=True)
    with _studying(files, options, partial(_line, as_json), jobs) as (lines, _):
        for line in lines:
            print(line)


def export(
    files: Files,
    to: Annotated[Format, Option(help="The format to write.")],
    out: Annotated[
        Path, Option(metavar="PATH", help="The file to write, or the folder if there are several.")
    ],
    force: Force = False,
    anonymise: Annotated[
        bool,
        Option(
            "--anonymise", "--anonymize", help="Drop absolute dates, pen addresses, paths and notes' words."
        ),
    ] = False,
    relabel: Annotated[
        bool,
        Option("--relabel", help="Write the model's labels, in place of a file's own or a signed result's."),
    ] = False,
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
) -> None:
    """Convert ink, or write its labels and measures for analysis."""
    import secrets

    from tenpast.study.case import Options
    from tenpast.study.exports import find_export
    from tenpast.study.labeller import Labeller
    from tenpast_protocols.files.units import Scale

    labeller = Labeller(mode, model, _form_fields(target, printed_face), attempt)
    scale = Scale.parse(length_unit, time_unit, full_pressure)
    options = Options(
        labeller, scale, manifest, first_stroke, relabel, secrets.token_bytes() if anonymise else None
    )
    # One table can go in a .csv file, and only that of samples can be read back.
    writer = find_export("samples" if to == "csv" and out.suffix.lower() == ".csv" else to)
    is_folder, inputs = writer.writes_folder(out), [*files, *filter(None, [manifest])]
    if is_folder and out.suffix.lower()[1:] in Format.__members__ and not out.is_dir():
        raise TenpastError(f"{out} is no name for what --to {to} writes")
    with _studying(files, options, writer.make, jobs, out) as (made, account):
        with drafted(out, force, is_folder, inputs) as draft:
            if (first := next(made, None)) is None:
                raise _Nothing
            writer.write(chain([first], made), draft)
        print(printable(f"Wrote {counted(account.drawings, 'drawing')} to {out}"))


class _Nothing(Exception):
    """No drawing could be exported."""


@contextmanager
def _studying(
    files: list[Path],
    options: "Options",
    make: Callable[["Case"], Any],
    jobs: int | None,
    out: Path | None = None,
) -> Iterator[tuple[Iterator[Any], "Account"]]:
    """Gives what is made of each drawing, and then reports whatever failed."""
    from tenpast.study import batch
    from tenpast.study.account import Account
    from tenpast.study.manifest import load_manifest
    from tenpast.study.sources import Sources

    if options.labeller.mode:  # a mistake here needn't wait for the files
        options.labeller.recognition(options.labeller.mode)
    manifest = load_manifest(options.manifest) if options.manifest else None
    sources = Sources(files, ignored=[path for path in (options.manifest, out) if path])
    account, is_empty = Account(sources, manifest), False
    try:
        with closing(account.follow(batch.run(sources.found, options, make, jobs))) as made:
            yield made, account
    except _Nothing:
        is_empty = True
    for line in account.lines():
        complain(line)
    if account.failures:
        raise Exit(1)
    if is_empty:
        raise TenpastError("there is nothing to export")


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
