"""CSV or TSV with a row for each sample."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, groupby, islice, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tenpast_protocols.errors import InkError
from tenpast_protocols.files.cells import BLANKS, Row, read_table, text_of
from tenpast_protocols.files.samples import MAX_ROWS, Columns, Flags, assemble, check_rows, split
from tenpast_protocols.files.titles import UNIT_WORDS, is_header, is_units_row, meaning_of, with_unit
from tenpast_protocols.files.units import MILLIMETRES, SECONDS, divide, guess, usual_step
from tenpast_protocols.ink import CHANNELS, Drawing, Floats, Origin, Stroke, Units

MAX_CELLS = 16 * MAX_ROWS
"""Of one drawing."""

_IDENTITY = ("id", "drawing", "participant", "visit", "condition", "writer", "task")
_STATES = dict.fromkeys(("1", "1.0", "1,0", "true", "yes", "down", "pendown", "pen_down"), True)
_STATES |= dict.fromkeys(("0", "0.0", "0,0", "false", "no", "up", "penup", "pen_up", "air", "hover"), False)
_TOTALS = {"Total", "TOTAL", "total", "Sum", "SUM"}
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+")
_LIFT_STEPS = 5
"""With nothing else to go by, a silence this many times the usual step is a lifted pen."""

Texts = dict[str, list[str]]
"""Each column's cells."""


def read_delimited(path: Path, truth: bool) -> Iterator[Drawing | InkError]:
    with path.open(encoding="utf-8-sig", errors="backslashreplace") as file:
        header, separator, rows = read_table(file, is_header, "the columns x and y")
        rows = _fitted(rows, len(header))
        opening = list(islice(rows, 3))
        if opening and is_units_row(units := opening[0][1]):
            header, opening = list(map(with_unit, header, units)), opening[1:]
        layout = _Layout(header, separator, [cells for _, cells in opening[:2]])
        seen: set[tuple[str, ...]] = set()
        for identity, group in groupby(chain(opening, rows), layout.identity):
            if identity in seen:
                raise InkError(f"the rows of {' '.join(identity)[:80]} are not together; sort the file")
            seen.add(identity)
            most = min(MAX_ROWS, MAX_CELLS // len(header))
            # In one flat list, as the garbage collector would walk a list for each row again and again.
            lines: list[int] = []
            cells: list[str] = []
            for line, own in islice(group, most + 1):
                lines.append(line)
                cells += own
            check_rows(len(lines), most)
            try:
                yield layout.drawing(lines, cells, "-".join([path.stem, *filter(None, identity)]))
            except InkError as error:
                yield InkError(f"{path}: {error}")
    if not seen:
        raise InkError("there are no samples")


def _fitted(rows: Iterator[Row], width: int) -> Iterator[Row]:
    """As wide as the header, and without comments or a spreadsheet's row of totals."""
    for number, cells in rows:
        if len(cells) != width:
            if cells[0].startswith("#") or not "".join(cells).strip():
                continue
            if "".join(cells[width:]).strip():
                raise InkError(f"line {number} has {len(cells)} cells, but the header has {width}")
            cells = (cells + [""] * width)[:width]
        if cells[0] not in _TOTALS:
            yield number, cells


class _Layout:
    def __init__(self, header: list[str], separator: str, opening: list[list[str]]) -> None:
        self._width, self._separator = len(header), separator
        known = [(*meaning, place) for place, title in enumerate(header) if (meaning := meaning_of(title))]
        if len({each[:3] for each in known}) < len(known):
            raise InkError("two columns have the same name")
        best_last = sorted(known, key=lambda each: (each[2] is None, each[1]), reverse=True)
        self._places = {name: place for name, _, _, place in best_last}
        self._units = {name: unit for name, _, unit, _ in best_last}
        # A bare `id` may as well number the rows, so the second row decides.
        if (place := self._places.get("id")) is not None and len({cells[place] for cells in opening}) > 1:
            del self._places["id"]
        named = (name for name in _IDENTITY if name in self._places)
        self._identifying = [place for name in named for meaning, *_, place in known if meaning == name]

    def identity(self, row: Row) -> tuple[str, ...]:
        return tuple([row[1][place].strip() for place in self._identifying]) if self._identifying else ()

    def drawing(self, lines: list[int], cells: list[str], default_id: str) -> Drawing:
        texts = {name: cells[place :: self._width] for name, place in self._places.items()}
        said = {name: text_of(column[0]) for name, column in texts.items()}
        channels = {
            name: texts[name] for name in CHANNELS if name in texts and (name in "xy" or any(texts[name]))
        }
        columns = self._numbers(channels, lines)
        units, divisors = self._scale(said)
        guessed = guess(columns, columns.keys() - divisors.keys())
        runs, columns = split(*_pen(texts, columns, lines)), divide(columns, divisors | guessed)
        if "stroke" in texts:
            _check_one_drawing([(lines[own.start], texts["stroke"][own.start]) for down, own in runs if down])
        strokes, air = assemble(_cut(columns, runs))
        origin = Origin(
            participant=said.get("participant"), visit=said.get("visit"), condition=said.get("condition")
        )
        name = "-".join(filter(None, (said.get("id"), said.get("drawing")))) or default_id
        writer = said.get("writer") or origin.participant
        return Drawing(name, strokes, units, None, writer, said.get("group"), air, guessed, origin)

    def _scale(self, said: dict[str, str | None]) -> tuple[Units | None, dict[str, float]]:
        across, down, clock = (
            self._units.get(name) or UNIT_WORDS.get((said.get(column) or "").lower(), "")
            for name, column in (("x", "units"), ("y", "units"), ("t", "time_unit"))
        )
        divisors = {"t": 1 / SECONDS[clock]} if clock in SECONDS else {}
        angles = {"deg": 1, "rad": np.pi / 180}
        divisors |= {name: angles[unit] for name, unit in self._units.items() if unit in angles}
        if across in MILLIMETRES and down in MILLIMETRES:
            return "mm", divisors | {"x": 1 / MILLIMETRES[across], "y": 1 / MILLIMETRES[down]}
        return "px" if across == down == "px" else None, divisors

    def _numbers(self, texts: Texts, lines: list[int]) -> Columns:
        with suppress(ValueError):
            columns = {
                name: np.fromiter(map(float, cells), float, len(cells)) for name, cells in texts.items()
            }
            if all(np.isfinite(values).all() for values in columns.values()):
                return columns
        commas = [cell.strip() for cells in texts.values() for cell in cells if "," in cell]
        if commas and self._separator != ";" and all(map(_THOUSANDS.fullmatch, commas)):
            raise InkError(f"the comma in {commas[0]} may mark thousands or decimals; save plain numbers")
        columns = {name: np.fromiter(map(_number, cells), float, len(cells)) for name, cells in texts.items()}
        for name, values in columns.items():
            if (wrong := ~np.isfinite(values) if name in "xy" else np.isinf(values)).any():
                place = wrong.argmax()
                raise InkError(f"line {lines[place]}: {name} is {texts[name][place][:20]!r}, not a number")
        return columns


def _check_one_drawing(strokes: list[tuple[int, str]]) -> None:
    """Strokes that are numbered afresh may be someone else's. Two names can only take turns."""
    seen: set[str] = set()
    for (_, before), (line, name) in pairwise(strokes):
        seen.add(before)
        if name != before and name in seen and len(seen) > 2:
            raise InkError(
                f"line {line}: stroke {name[:20]!r} comes again; if another drawing begins there,"
                " call the column that says so `drawing`"
            )


def _cut(columns: Columns, runs: list[tuple[bool, slice]]) -> Iterator[tuple[bool, Stroke]]:
    """A channel may be blank throughout some strokes, which then lack it."""
    patchy = {name: values for name, values in columns.items() if np.isnan(values).any()}
    whole = Stroke(**{name: values for name, values in columns.items() if name not in patchy})
    for down, rows in runs:
        own = {name: values[rows] for name, values in patchy.items() if not np.isnan(values[rows]).all()}
        yield down, whole.piece(rows).changed(**own)


def _number(cell: str) -> float:
    """NaN for a blank, and infinity for what is no number."""
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-")) if cell else np.nan
    except ValueError:
        return np.nan if cell.strip().lower() in BLANKS else np.inf


def _distinct(cells: list[str]) -> tuple[list[str], NDArray[np.intp]]:
    """A column's few words, in lower case, and which of them each cell has."""
    words: dict[str, int] = {}
    places = {cell: words.setdefault(cell.strip(), len(words)) for cell in dict.fromkeys(cells)}
    return [word.lower() for word in words], np.array(list(map(places.__getitem__, cells)))


def _pen(texts: Texts, columns: Columns, lines: list[int]) -> tuple[Flags, Floats | None]:
    """Whether each sample is on the page, and numbers that change between strokes."""
    numbers, down = None, np.ones(len(lines), bool)
    if "stroke" in texts:
        names, places = _distinct(texts["stroke"])
        numbers, down = (
            places.astype(float),
            np.array([name not in (*BLANKS, "-1") for name in names])[places],
        )
    if state := next((name for name in ("down", "up") if name in texts), None):
        names, places = _distinct(texts[state])
        if None in (states := [_STATES.get(name) for name in names]):
            place = int(np.argmax(places == states.index(None)))
            raise InkError(f"line {lines[place]}: the pen is {texts[state][place][:20]!r}, not 1 or 0")
        return np.array(states)[places] == (state == "down"), numbers
    if numbers is None and "p" in columns and 0 < (columns["p"] > 0).sum() < len(down):
        return columns["p"] > 0, None
    if numbers is None and "t" in columns and (step := usual_step(columns["t"])):
        numbers = np.cumsum([0, *(np.diff(columns["t"]) > _LIFT_STEPS * step)], dtype=float)
    return down, numbers
