"""Ink JSON: one drawing in a `.json` file, or one to a line in `.jsonl`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import msgspec

from tenpast_protocols.errors import InkError
from tenpast_protocols.ink import Drawing, Stroke, Units
from tenpast_protocols.recording import RecordedDrawing, Recording
from tenpast_protocols.setup import Setup
from tenpast_protocols.symbols import Json, Symbol

MAX_DRAWING_CHARACTERS = 128 * 2**20


class _Stroke(msgspec.Struct):
    x: list[float]
    y: list[float]
    t: list[float] | None = None
    p: list[float] | None = None


class _Drawing(msgspec.Struct):
    strokes: list[_Stroke]
    id: str | int | None = None
    units: Units | None = None
    writer: str | int | None = None
    group: str | int | None = None
    recording: Recording | None = None
    setup: Setup = Setup()


class _Truth(msgspec.Struct):
    symbols: tuple[Symbol, ...] | None = None


def read_json(path: Path, truth: bool) -> Iterator[Drawing | InkError]:
    with _open(path) as file:
        yield _parse(file.read(MAX_DRAWING_CHARACTERS + 1), str(path), path.stem, truth)


def read_jsonl(path: Path, truth: bool) -> Iterator[Drawing | InkError]:
    is_blank = True
    with _open(path) as file:
        lines = iter(lambda: file.readline(MAX_DRAWING_CHARACTERS + 1), "")
        for number, line in enumerate(lines, 1):
            if line.strip():
                is_blank = False
                yield _parse(line, f"{path}:{number}", f"{path.stem}-{number}", truth)
            while line and not line.endswith("\n"):
                line = next(lines, "")
    if is_blank:
        yield InkError(f"{path}: the file is empty")


def from_json(fields: Any, default_id: str, truth: bool = True) -> Drawing:
    """With `truth` false, the drawing's own symbols are not looked at."""
    try:
        parsed = msgspec.convert(fields, _Drawing)
        symbols = msgspec.convert(fields, _Truth).symbols if truth else None
    except msgspec.ValidationError as error:
        raise InkError(f"not ink JSON: {error}") from None
    strokes = tuple(_stroke(index, stroke) for index, stroke in enumerate(parsed.strokes))
    for symbol in symbols or ():
        if not all(0 <= index < len(strokes) for index in symbol.strokes):
            raise InkError(f"a symbol names strokes {list(symbol.strokes)}, but there are {len(strokes)}")
    name, writer, group = (None if v is None else str(v) for v in (parsed.id, parsed.writer, parsed.group))
    common = (default_id if name is None else name, strokes, parsed.units, symbols, writer, group)
    if parsed.recording:
        return RecordedDrawing(*common, recording=parsed.recording, setup=parsed.setup)
    return Drawing(*common)


def to_json(drawing: Drawing) -> Json:
    fields = {
        "id": drawing.id,
        "units": drawing.units,
        "writer": drawing.writer,
        "group": drawing.group,
        **(circumstances(drawing) if isinstance(drawing, RecordedDrawing) else {}),
        "strokes": [channels(stroke) for stroke in drawing.strokes],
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
        if len(text) > MAX_DRAWING_CHARACTERS:
            raise InkError(f"a drawing may take at most {MAX_DRAWING_CHARACTERS >> 20} MiB")
        return from_json(json.loads(text.encode()), default_id, truth)
    except UnicodeError:
        return InkError(f"{where}: not UTF-8 text")
    except RecursionError:
        return InkError(f"{where}: nested too deeply to be ink JSON")
    except json.JSONDecodeError as error:
        return InkError(f"{where}: not JSON: {error}")
    except ValueError as error:
        return InkError(f"{where}: {error}")


def _stroke(index: int, stroke: _Stroke) -> Stroke:
    try:
        return Stroke(stroke.x, stroke.y, stroke.t, stroke.p)
    except InkError as error:
        raise InkError(f"stroke {index}: {error}") from None


def channels(stroke: Stroke) -> Json:
    return {name: values.tolist() for name in "xytp" if (values := getattr(stroke, name)) is not None}
