"""`tenpast report` and `corrections`. They read the data folder, so no daemon need be running."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tenpast.cli.options import ConfigFile, DataDir, Model, ModeOption
from tenpast.cli.output import Force, Out, output
from tenpast.cli.terminal import complain, counted, printable
from tenpast_protocols.errors import FilingError

if TYPE_CHECKING:
    from tenpast.casebook.casebook import Casebook
    from tenpast.casebook.results import Results
    from tenpast.casebook.selection import Found
    from tenpast.service.config import Config

Pen = Annotated[str | None, Option(metavar="NAME", help="Look only at this pen's tests.")]


def report(
    test: Annotated[str, Argument(metavar="TEST", help="The test's id, as `tenpast tests` lists it.")],
    out: Annotated[
        Path | None, Option(metavar="PATH", help="The file to write. [default: TEST.html]")
    ] = None,
    version: Annotated[
        int | None, Option(metavar="N", help="A signed version. [default: the latest, if any]")
    ] = None,
    draft: Annotated[bool, Option("--draft", help="Read the ink afresh, even if it was signed off.")] = False,
    as_json: Annotated[
        bool, Option("--json", help="Print the result as JSON, or write that to --out.")
    ] = False,
    pen: Pen = None,
    model: Model = None,
    force: Force = False,
    data_dir: DataDir = None,
    config: ConfigFile = None,
) -> None:
    """Write a test's result as a self-contained, printable page."""
    from tenpast.service.config import load_config
    from tenpast.viewer.report import render

    settings = load_config(config, data_dir=data_dir)
    book = find(open_books(settings.data_dir, pen), test).book
    results, filed = _results(book, settings, "clock", model), book.filing.test(test)
    result = results.draft(filed) if draft else results.result(filed, version)
    if as_json and not out:
        print(json.dumps(result))
        return
    out = out or Path(f"{test}.html")
    with output(out, force) as file:
        file.write(json.dumps(result) + "\n" if as_json else render(result))
    print(printable(str(out)))


def corrections(
    out: Out,
    pen: Pen = None,
    mode: ModeOption = "clock",
    model: Model = None,
    force: Force = False,
    data_dir: DataDir = None,
    config: ConfigFile = None,
) -> None:
    """Export corrected drawings as labelled ink, for `train`."""
    from tenpast.service.config import load_config

    settings, count = load_config(config, data_dir=data_dir), 0
    with output(out, force) as file:
        for book in open_books(settings.data_dir, pen):
            for example in _results(book, settings, mode, model).examples(mode):
                print(json.dumps(example, separators=(",", ":")), file=file)
                count += 1
    print(printable(f"Wrote {counted(count, 'corrected drawing')} to {out}"))


def open_books(data_dir: Path, pen: str | None) -> list["Casebook"]:
    from tenpast.casebook.casebook import casebooks

    if not data_dir.is_dir():
        raise no_records(data_dir)
    books = [book for book in casebooks(data_dir) if pen in (None, book.pen)]
    for book in books:
        if book.damaged:
            complain(f"{book.path} is torn or damaged; the rest of it was read")
    return books


def find(books: list["Casebook"], name: str) -> "Found":
    from tenpast.casebook.selection import named, tests_in

    try:
        return named(books, name)
    except FilingError:
        if any(each.test and each.test.participant == name != each.test.id for each in tests_in(books)):
            raise FilingError(
                f"{name} is a participant; `tenpast tests --participant {name}` lists their tests' ids"
            ) from None
        raise


def no_records(data_dir: Path) -> FilingError:
    return FilingError(f"{data_dir} is not a data folder; give the daemon's --data-dir or --config")


def _results(book: "Casebook", settings: "Config", mode: str, model: Path | None) -> "Results":
    from tenpast.assessment.engine import recognition
    from tenpast.casebook.results import Results
    from tenpast.recognizer import load_mode
    from tenpast.service.notebook import Notebook

    model = model or settings.model_for(book.pen, mode)
    other = None if mode == "clock" else load_mode(mode, model)
    return Results(
        book,
        lambda journal: Notebook.reopen(book.journal_path(journal)).sheet,
        recognition(None if other else model),
        (lambda _: other) if other else None,
    )
