"""`tenpast report`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tenpast.cli.casebook import Pen, find, open_books, results_of
from tenpast.cli.options import ConfigFile, DataDir, Model
from tenpast.cli.output import Force, output
from tenpast.cli.terminal import complain, printable
from tenpast_protocols.errors import FilingError


def report(
    test: Annotated[str, Argument(metavar="TEST", help="The test's id, as `tenpast tests` lists it.")],
    out: Annotated[
        Path | None, Option(metavar="PATH", help="The .html or .json file to write. [default: TEST.html]")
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
    from tenpast.casebook.results import signed_version
    from tenpast.service.config import load_config
    from tenpast.viewer.report import render

    if draft and version is not None:
        raise FilingError("give --version or --draft, not both")
    settings = load_config(config, data_dir=data_dir)
    book = find(open_books(settings.data_dir, pen), test).book
    filed = book.filing.test(test)
    if draft or (version is None and not filed.signed):
        result = results_of(book, settings, "clock", model).draft(filed)
    else:
        if model:
            complain(f"{test} is signed off, so --model is not used; add --draft to read it afresh")
        result = signed_version(book, filed, version)
    if as_json and not out:
        print(json.dumps(result))
        return
    out = out or Path(f"{test}.html")
    as_json |= out.suffix.lower() == ".json"
    with output(out, force) as file:
        file.write(json.dumps(result) + "\n" if as_json else render(result))
    print(printable(str(out)))
