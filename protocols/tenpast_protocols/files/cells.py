"""Tables as people save them, and as spreadsheets may safely open them."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TextIO, cast

from tenpast_protocols.errors import InkError

MAX_TITLE_LINES = 50
MAX_LINE_CHARACTERS = 2**16
BLANKS = ("", "na", "n/a", "#n/a", "nan", "null")

_FORMULA = re.compile(r"'*(?:\s*[-=+@]|[\t\r])")

Row = tuple[int, list[str]]
"""A line's number, and its cells."""


def inert(text: str) -> str:
    """A spreadsheet would run text that looks like a formula, unless it follows an apostrophe."""
    return f"'{text}" if _FORMULA.match(text) else text


def text_of(cell: str) -> str | None:
    """Two people whose code is `NA` are not one person."""
    return None if (cell := cell.strip()).lower() in BLANKS else original(cell)


def original(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def read_table(
    file: TextIO, is_header: Callable[[list[str]], bool], wanted: str
) -> tuple[list[str], str, Iterator[Row]]:
    """The header, the separator that it shows, and the rows below it that aren't blank."""
    lines = _lines(file)
    for number, line in enumerate(islice(lines, MAX_TITLE_LINES), 1):
        for separator in "\t;,| ":
            if separator == " " and any(other in line for other in "\t;,|"):
                continue
            header = next(_rows(iter([line.lstrip("# ")]), separator, number - 1), (0, []))[1]
            if is_header(header):
                return [name.strip() for name in header], separator, _rows(lines, separator, number)
    raise InkError(f"there is no header row that names {wanted}")


def _lines(file: TextIO) -> Iterator[str]:
    while line := file.readline(MAX_LINE_CHARACTERS):
        if len(line) == MAX_LINE_CHARACTERS:
            raise InkError(f"a line may hold at most {MAX_LINE_CHARACTERS:,} characters")
        if "\0" in line:
            raise InkError("not UTF-8 text; save it as CSV UTF-8")
        yield line


def _rows(lines: Iterator[str], separator: str, above: int) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cells):
                yield above + reader.line_num, cells
    except csv.Error as error:
        raise InkError(f"line {above + reader.line_num}: {error}") from None


def open_text(path: Path, mode: str = "w") -> TextIO:
    return cast(TextIO, path.open(mode, encoding="utf-8", errors="backslashreplace", newline=""))


def cell(value: object) -> object:
    if isinstance(value, str):
        return inert(value)
    return int(value) if isinstance(value, bool) else value


@contextmanager
def table(path: Path, header: Sequence[str]) -> Iterator[Callable[[Iterable[object]], object]]:
    """Gives the means to add a row."""
    with open_text(path) as file:
        writer = csv.writer(file)
        writer.writerow(header)
        yield lambda row: writer.writerow(map(cell, row))
