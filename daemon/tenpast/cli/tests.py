"""`tenpast tests`, `note` and `backup`. They work whether or not a daemon is running."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from enum import StrEnum
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, confirm

from tenpast.cli.casebook import Pen, find, no_records, open_books
from tenpast.cli.options import AsJson, ConfigFile, DataDir, home
from tenpast.cli.terminal import complain, counted, print_item, printable
from tenpast_protocols.errors import ConfigError, FilingError

if TYPE_CHECKING:
    from tenpast.casebook.casebook import Casebook
    from tenpast.casebook.selection import Found

ERASURE_SECONDS = 120
DAY: dict[str, Any] = {"formats": ["%Y-%m-%d"], "metavar": "YYYY-MM-DD"}


class Outcome(StrEnum):
    open = "open"
    completed = "completed"
    gave_up = "gave_up"
    refused = "refused"
    interrupted = "interrupted"


def tests(
    ids: Annotated[list[str] | None, Argument(metavar="ID", help="Tests, or unassigned drawings.")] = None,
    participant: Annotated[str | None, Option(metavar="CODE", help="Only this participant's.")] = None,
    visit: Annotated[str | None, Option("--visit", metavar="VISIT", help="Only those of this visit.")] = None,
    outcome: Annotated[Outcome | None, Option(help="Only those that ended so.")] = None,
    signed: Annotated[
        bool | None, Option("--signed/--unsigned", help="Only those signed off, or not.")
    ] = None,
    since: Annotated[datetime | None, Option(**DAY, help="Only those begun on or after this day.")] = None,
    until: Annotated[datetime | None, Option(**DAY, help="Only those begun on or before this day.")] = None,
    pen: Pen = None,
    unassigned: Annotated[bool, Option("--unassigned", help="List the drawings in no test instead.")] = False,
    extract: Annotated[
        Path | None, Option(metavar="DIR", help="Copy these tests, and nothing else, to a new data folder.")
    ] = None,
    erase: Annotated[
        bool, Option("--erase", help="Erase them for good. Needs ids or --participant.")
    ] = False,
    yes: Annotated[bool, Option("--yes", help="Erase without asking.")] = False,
    data_dir: DataDir = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """List the tests that were given, and extract or erase some."""
    from tenpast.casebook.selection import Filter, tests_in, unassigned_in

    if erase and (extract or not (ids or participant)):
        raise FilingError("--erase needs ids or --participant, and no --extract")
    folder = home(config, data_dir)
    books = open_books(folder, pen)
    begun = _unfinished_erasures(books, folder, finish=erase)
    if ids:
        listed = [find(books, name) for name in dict.fromkeys(ids) if name not in begun]
    else:
        listed = list(unassigned_in(books) if unassigned else tests_in(books))
    days = since.timestamp() if since else -inf, (until + timedelta(days=1)).timestamp() if until else inf
    found = list(filter(Filter(participant, visit, outcome, signed, *days).passes, listed))
    for each in found:
        print_item(as_json, each.to_json(), _line(each))
    if not found and (extract or (erase and not begun)):
        raise FilingError("no test matches")
    if not (found or begun or as_json):
        complain(f"no {'unassigned drawing' if unassigned else 'test'} in {folder} matches")
    if extract:
        _extract(found, extract, folder)
        complain(f"copied {counted(len(found), 'test')} to {extract}")
    elif erase and found:
        if not yes:
            confirm("Erase all of that, ink included, for good?", abort=True, err=True)
        _erase(found, folder)


def note(
    name: Annotated[str, Argument(metavar="ID", help="A test, or an unassigned drawing.")],
    text: Annotated[str | None, Argument(metavar="TEXT", help="The note.")] = None,
    at: Annotated[
        float | None, Option(metavar="SECONDS", help="Its time after the first stroke began. [default: now]")
    ] = None,
    transcript: Annotated[
        Path | None, Option(metavar="FILE", help="WebVTT or SRT, instead of a note.")
    ] = None,
    first_stroke: Annotated[
        float | None,
        Option(
            metavar="SECONDS",
            help="How far into the sound recording the pen first touches. [default: it began with the test]",
        ),
    ] = None,
    pen: Pen = None,
    data_dir: DataDir = None,
    config: ConfigFile = None,
) -> None:
    """Put a note or a transcript beside a test's ink."""
    import msgspec

    from tenpast.speech.transcript import read_transcript

    folder = home(config, data_dir)
    found = find(open_books(folder, pen), name)
    if transcript and text is None and at is None:
        remarks, start = read_transcript(transcript), None if first_stroke is None else -first_stroke
        _send(
            folder,
            found.book.pen,
            "transcript",
            **found.naming,
            remarks=msgspec.to_builtins(remarks),
            t=start,
        )
        print(printable(f"Added {counted(len(remarks), 'cue')} to {name}"))
    elif text and transcript is None and first_stroke is None:
        _send(folder, found.book.pen, "note", **found.naming, text=text, t=at)
        print(printable(f"Added the note to {name}"))
    else:
        raise FilingError(
            "give either a note, perhaps with --at, or --transcript, perhaps with --first-stroke"
        )
    if found.test and found.test.signed:
        complain("the test was signed off without this; sign it again, or use `tenpast report --draft`")


def backup(
    out: Annotated[Path, Option(metavar="DIR", help="The folder to make.")],
    data_dir: DataDir = None,
    config: ConfigFile = None,
) -> None:
    """Copy the data folder, even while the daemon is recording."""
    from tenpast.casebook.archive import is_data_dir
    from tenpast.casebook.backup import back_up

    if not is_data_dir(folder := home(config, data_dir)):
        raise no_records(folder)
    with _new_folder(out, folder) as draft:
        count = back_up(folder, draft)
    print(printable(f"Copied {counted(count, 'file')} to {out}"))


def _line(found: "Found") -> str:
    cells = [found.what.id, found.book.pen, f"{datetime.fromtimestamp(found.what.began):%Y-%m-%d %H:%M}"]
    if not (test := found.test):
        return "  ".join([*cells, "unassigned"])
    state = [test.outcome or "open", f"signed v{len(test.signed)}" if test.signed else "unsigned"]
    return "  ".join([*cells, test.participant or "-", test.visit or "-", *state])


def _extract(found: list["Found"], out: Path, data_dir: Path) -> None:
    from tenpast.casebook.extraction import extract

    if loose := next((each for each in found if not each.test), None):
        raise FilingError(f"drawing {loose.what.id} is in no test; `tenpast export` writes it")
    with _new_folder(out, data_dir) as draft:
        for book in {each.book for each in found}:
            extract(book, {each.test for each in found if each.test and each.book is book}, draft)


def _unfinished_erasures(books: list["Casebook"], data_dir: Path, finish: bool) -> set[str | None]:
    names = set()
    for book in books:
        for entry in book.filing.erasing:
            names.add(name := entry.test or entry.drawing)
            if finish:
                _send(data_dir, book.pen, "erase", test=entry.test, drawing=entry.drawing)
                print(f"Finished erasing {name}.")
            else:
                complain(f"erasing was cut short; `tenpast tests {name} --erase` finishes it")
    return names


def _erase(found: list["Found"], data_dir: Path) -> None:
    from tenpast.casebook.selection import drawn_during

    erased = {each.what.id for each in found}
    doubtful = {
        other.what.id: other for each in found for other in drawn_during(each) if other.what.id not in erased
    }
    for each in found:
        _send(data_dir, each.book.pen, "erase", **each.naming)
    complain("erased. Backups, exports and a pen's own memory may still hold copies.")
    if doubtful:
        ids = " ".join(doubtful)
        complain(
            f"ink drawn meanwhile is unassigned. If it is the same person's: tenpast tests {ids} --erase"
        )


def _send(data_dir: Path, pen: str, command: str, **fields: Any) -> None:
    """Through the daemon if one is running. Otherwise holding its lock, so that none can start."""
    import secrets

    import msgspec

    from tenpast.casebook import entries, unattended
    from tenpast.casebook.casebook import Casebook
    from tenpast.client import Client
    from tenpast.service.gate import exclusive
    from tenpast_protocols import bus

    if data_dir.stat().st_uid != os.geteuid():
        raise FilingError(
            f"run this as the user who owns {data_dir}, or the daemon could not read the result"
        )
    fields |= {"pen": pen, "change": secrets.token_hex(8)}
    if len(bus.pack(fields)) > bus.MAX_REQUEST_BYTES - 1024:
        raise FilingError(f"that is over the {bus.MAX_REQUEST_BYTES >> 20} MiB that a command may take")
    with ExitStack() as stack:
        try:
            stack.enter_context(exclusive(data_dir / "run" / "daemon.lock", data_dir))
        except ConfigError:
            stack.enter_context(Client(data_dir=data_dir, timeout=ERASURE_SECONDS)).request(command, **fields)
            return
        try:
            request = msgspec.convert(fields | {"command": command}, entries.Annotation | entries.Erase)
        except msgspec.ValidationError as error:
            raise FilingError(str(error)) from None
        unattended.obey(request, Casebook(data_dir, pen))


@contextmanager
def _new_folder(out: Path, data_dir: Path) -> Iterator[Path]:
    """It appears whole, and on the disk, or not at all."""
    from tempfile import TemporaryDirectory

    from tenpast_drivers import storage

    if os.path.lexists(out):
        raise FilingError(f"{out} exists")
    if not out.parent.is_dir():
        raise FilingError(f"{out.parent} is not a folder")
    if out.resolve().is_relative_to(data_dir.resolve()):
        raise FilingError(f"{out} is inside the data folder, where erasing a test would miss this copy of it")
    with TemporaryDirectory(dir=out.parent, prefix=".tenpast-") as folder:
        draft = Path(folder, out.name)
        for name in ("journals", "tests"):
            storage.private_folder(draft / name)
        yield draft
        for path in (draft, *draft.rglob("*")):
            storage.sync(path)
        draft.rename(out)
    storage.sync(out.parent)
