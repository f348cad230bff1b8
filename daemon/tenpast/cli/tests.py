"""`tenpast tests`."""

from datetime import datetime, timedelta
from enum import StrEnum
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, confirm

from tenpast.cli.casebook import Pen, find, open_books, send
from tenpast.cli.options import AsJson, ConfigFile, DataDir, home
from tenpast.cli.output import new_data_dir
from tenpast.cli.terminal import complain, print_item
from tenpast.words import counted
from tenpast_protocols.errors import FilingError

if TYPE_CHECKING:
    from tenpast.casebook.casebook import Casebook
    from tenpast.casebook.selection import Found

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
    outcome: Annotated[
        Outcome | None,
        Option("--outcome", metavar="OUTCOME", help=f"Only those that ended so: {', '.join(Outcome)}."),
    ] = None,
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
    with new_data_dir(out, data_dir) as draft:
        for book in {each.book for each in found}:
            extract(book, {each.test for each in found if each.test and each.book is book}, draft)


def _unfinished_erasures(books: list["Casebook"], data_dir: Path, finish: bool) -> set[str | None]:
    names = set()
    for book in books:
        for entry in book.filing.erasing:
            names.add(name := entry.test or entry.drawing)
            if finish:
                send(data_dir, book.pen, "erase", test=entry.test, drawing=entry.drawing)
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
        send(data_dir, each.book.pen, "erase", **each.naming)
    complain("erased. Backups, exports and a pen's own memory may still hold copies.")
    if doubtful:
        ids = " ".join(doubtful)
        complain(
            f"ink drawn meanwhile is unassigned. If it is the same person's: tenpast tests {ids} --erase"
        )
