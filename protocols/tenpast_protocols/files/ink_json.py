"""Ink JSON: one drawing in a `.json` file, or one to a line in `.jsonl`."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, TextIO, TypeVar

import msgspec

from tenpast_protocols.errors import InkError
from tenpast_protocols.files.samples import check_runs
from tenpast_protocols.ink import CHANNELS, Drawing, Origin, Stroke, Units
from tenpast_protocols.recording import RecordedDrawing, Recording
from tenpast_protocols.setup import Setup
from tenpast_protocols.symbols import Json, Symbol

MAX_DRAWING_CHARACTERS = 128 * 2**20

T = TypeVar("T")


class _Stroke(msgspec.Struct, gc=False):
    x: list[float]
    y: list[float]
    t: list[float] | None = None
    p: list[float] | None = None
    azimuth: list[float] | None = None
    altitude: list[float] | None = None
    tilt_x: list[float] | None = None
    tilt_y: list[float] | None = None


class _Air(_Stroke, kw_only=True):
    before: Annotated[int, msgspec.Meta(ge=0)]


class _Drawing(msgspec.Struct):
    strokes: list[_Stroke]
    id: str | int | None = None
    units: Units | None = None
    writer: str | int | None = None
    group: str | int | None = None
    recording: Recording | None = None
    setup: Setup = Setup()
    air: tuple[_Air, ...] = ()
    guessed: dict[str, Annotated[float, msgspec.Meta(ge=1e-15, le=1e15)]] = msgspec.field(
        default_factory=dict
    )
    origin: Origin = Origin()


class _Labelled(_Drawing):
    symbols: tuple[Symbol, ...] | None = None


def read_json(path: Path, truth: bool) -> Iterator[Drawing | InkError]:
    with _open(path) as file:
        yield _parse(file.read(MAX_DRAWING_CHARACTERS + 1), str(path), path.stem, truth)


def read_jsonl(path: Path, truth: bool) -> Iterator[Drawing | InkError]:
    return (parse() for parse in lines_to_parse(path, truth))


def lines_to_parse(path: Path, truth: bool) -> Iterator[Callable[[], Drawing | InkError]]:
    """A line is far cheaper to send to another process than its drawing is."""
    is_blank = True
    with _open(path) as file:
        lines = iter(lambda: file.readline(MAX_DRAWING_CHARACTERS + 1), "")
        for number, line in enumerate(lines, 1):
            if line.strip():
                is_blank = False
                yield partial(_parse, line, f"{path}:{number}", f"{path.stem}-{number}", truth)
            while line and not line.endswith("\n"):
                line = next(lines, "")
    if is_blank:
        yield partial(InkError, f"{path}: the file is empty")


def from_json(text: str, default_id: str, truth: bool = True) -> Drawing:
    """With `truth` false, the drawing's own symbols are not looked at."""
    parsed = _load(text, _Labelled if truth else _Drawing, "ink JSON")
    symbols = parsed.symbols if isinstance(parsed, _Labelled) else None
    check_runs(len(parsed.strokes) + len(parsed.air))
    strokes = tuple(_stroke(f"stroke {index}", stroke) for index, stroke in enumerate(parsed.strokes))
    air = {each.before: _stroke(f"the air before stroke {each.before}", each) for each in parsed.air}
    if len(air) < len(parsed.air) or max(air, default=0) > len(strokes):
        raise InkError("each path in the air must come before a different stroke, or after the last")
    for symbol in symbols or ():
        _check(symbol, len(strokes))
    name, writer, group = (None if v is None else str(v) for v in (parsed.id, parsed.writer, parsed.group))
    name = default_id if name is None else name
    common = (name, strokes, parsed.units, symbols, writer, group, air, parsed.guessed, parsed.origin)
    if parsed.recording:
        return RecordedDrawing(*common, recording=parsed.recording, setup=parsed.setup)
    return Drawing(*common)


def symbol_from(text: str, strokes: int) -> Symbol:
    return _check(_load(text, Symbol, "a symbol"), strokes)


def dumps(drawing: Drawing) -> str:
    """Msgspec writes numbers far sooner, but refuses some text that a file's name can hold."""
    fields = {
        name: value if name in ("strokes", "air") else msgspec.Raw(json.dumps(value, separators=(",", ":")))
        for name, value in to_json(drawing).items()
    }
    return msgspec.json.encode(fields).decode()


def to_json(drawing: Drawing) -> Json:
    fields = {
        "id": drawing.id,
        "units": drawing.units,
        "guessed": dict(drawing.guessed) or None,
        "writer": drawing.writer,
        "group": drawing.group,
        "origin": {name: value for name, value in vars(drawing.origin).items() if value is not None} or None,
        **(circumstances(drawing) if isinstance(drawing, RecordedDrawing) else {}),
        "strokes": [channels(stroke) for stroke in drawing.strokes],
        "air": [{"before": index} | channels(path) for index, path in sorted(drawing.air.items())] or None,
        "symbols": None if drawing.symbols is None else [symbol.to_json() for symbol in drawing.symbols],
    }
    return {name: value for name, value in fields.items() if value is not None}


def circumstances(drawing: RecordedDrawing) -> Json:
    setup = msgspec.to_builtins(drawing.setup)
    if drawing.setup.held:
        setup["held"] = [symbol.to_json() for symbol in drawing.setup.held]
    return {"recording": msgspec.to_builtins(drawing.recording)} | ({"setup": setup} if setup else {})


def _open(path: Path) -> TextIO:
    # Escaping bad bytes lets them spoil their own line only.
    return path.open(encoding="utf-8-sig", errors="surrogateescape")


def _parse(text: str, where: str, default_id: str, truth: bool) -> Drawing | InkError:
    try:
        return from_json(text, default_id, truth)
    except ValueError as error:
        return InkError(f"{where}: {error}")


def _load(text: str, shape: type[T], what: str) -> T:
    if len(text) > MAX_DRAWING_CHARACTERS:
        raise InkError(f"a drawing may take at most {MAX_DRAWING_CHARACTERS >> 20} MiB")
    check_runs(text.count('"x"') // 2)  # before the cost of parsing; a stroke's corrected path has one too
    try:
        with suppress(msgspec.DecodeError):  # quicker, but it can't say which number is NaN
            return msgspec.json.decode(text, type=shape)
        return msgspec.convert(json.loads(text.encode()), shape)
    except msgspec.ValidationError as error:
        raise InkError(f"not {what}: {error}") from None
    except UnicodeError:
        raise InkError("not UTF-8 text") from None
    except RecursionError:
        raise InkError("nested too deeply to be ink JSON") from None
    except ValueError as error:
        raise InkError(f"not JSON: {error}") from None


def _check(symbol: Symbol, strokes: int) -> Symbol:
    named = [*symbol.strokes, *(part[0] for part in symbol.parts or ())]
    if not all(0 <= index < strokes for index in named):
        raise InkError(f"a symbol names strokes {named[:20]}, but there are {strokes}")
    return symbol


def _stroke(where: str, stroke: _Stroke) -> Stroke:
    try:
        return Stroke(*(getattr(stroke, name) for name in CHANNELS))
    except InkError as error:
        raise InkError(f"{where}: {error}") from None


def channels(stroke: Stroke) -> Json:
    return {name: values.tolist() for name, values in stroke.channels().items()}
