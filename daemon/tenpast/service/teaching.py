"""Examples that people have drawn for a mode to learn from, kept as ink JSON in DATA_DIR/taught/MODE."""

import asyncio
import logging
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from tenpast.casebook.entries import Id, Text
from tenpast.service.clerk import Clerk
from tenpast.service.modes import Modes
from tenpast_drivers import storage
from tenpast_protocols.bus import Message
from tenpast_protocols.errors import FilingError, InkError
from tenpast_protocols.files import ink_json, read_drawings
from tenpast_protocols.ink import Drawing
from tenpast_protocols.journal.records import StrokeIndex
from tenpast_protocols.symbols import Symbol

log = logging.getLogger(__name__)

MAX_EXAMPLES = 500
MAX_STROKES = 16
RESERVED_NAMES = ("", "other", "excluded")


class _Request(Struct, tag_field="command"):
    pen: str


class Teach(_Request, tag="teach"):
    example: Id
    """Chosen by the sender. It makes the command safe to repeat, and names the example for `forget`."""
    name: Text
    drawing: Id
    strokes: Annotated[set[StrokeIndex], Meta(min_length=1, max_length=MAX_STROKES)]


class Taught(_Request, tag="taught"):
    pass


class Forget(_Request, tag="forget"):
    example: Id


Request = Teach | Taught | Forget


class Teacher:
    """What one pen teaches, every pen in that mode learns."""

    def __init__(self, data_dir: Path, modes: Modes) -> None:
        self._folder, self._modes = data_dir / "taught", modes
        self._examples: dict[str, dict[str, Drawing]] = {mode: {} for mode in modes.teachable}
        self._one_at_a_time = asyncio.Lock()

    def recall(self) -> None:
        """A bad file is passed over, as it must not keep a ward's pens from being labelled."""
        for mode, examples in self._examples.items():
            for path in sorted((self._folder / mode).glob("*.json")):
                try:
                    if isinstance(example := next(read_drawings(path)), InkError):
                        raise example
                    if len(example.symbols or ()) != 1:
                        raise InkError("an example needs exactly one symbol")
                    self._modes.teach(mode, [example])
                    examples[path.stem] = example
                except InkError as error:
                    log.warning("ignoring the example %s: %s", path.name, error)
            try:
                self._modes.teach(mode, list(examples.values()))
            except InkError as error:
                log.warning("ignoring the examples for %s: %s", mode, error)
                self._modes.teach(mode, [])

    async def obey(self, request: Request, mode: str, clerk: Clerk) -> Message:
        if mode not in self._examples:
            raise FilingError(f"pen {request.pen} is in mode {mode}, which can't be taught")
        clerk.require_warm()
        if isinstance(request, Teach):
            await self._change(mode, request.example, _cut_out(request, mode, clerk))
        elif isinstance(request, Forget):
            await self._change(mode, request.example, None)
        else:
            return {"examples": [_listed(*each) for each in self._examples[mode].items()]}
        return {}

    async def _change(self, mode: str, name: str, example: Drawing | None) -> None:
        async with self._one_at_a_time:
            before = self._examples[mode]
            after = {key: each for key, each in sorted((before | {name: example}).items()) if each}
            if len(after) > max(MAX_EXAMPLES, len(before)):
                raise FilingError(f"a mode keeps at most {MAX_EXAMPLES} examples; forget some first")
            await asyncio.to_thread(self._modes.teach, mode, list(after.values()))
            try:
                await asyncio.to_thread(_keep, self._folder / mode / f"{name}.json", example)
            except OSError as error:
                self._modes.teach(mode, list(before.values()))
                raise FilingError(f"the example's file can't be changed: {error.strerror}") from None
            self._examples[mode] = after


def _cut_out(request: Teach, mode: str, clerk: Clerk) -> Drawing:
    name, folio = request.name.strip(), clerk.book.filing.folio(request.drawing)
    if name in RESERVED_NAMES:
        raise FilingError(f"an example can't be called {name!r}")
    if folio.test or folio.mode != mode:
        raise FilingError(f"drawing {folio.id} may be a patient's, so it can't be an example")
    ink = clerk.results.gather(folio)
    drawn = ink.strokes()
    if (last := max(request.strokes)) >= len(drawn):
        raise FilingError(f"there is no stroke {last}; the drawing has {len(drawn)}")
    strokes = tuple(drawn[index] for index in sorted(request.strokes))
    return Drawing(request.example, strokes, ink.first.units, (Symbol(name, tuple(range(len(strokes)))),))


def _keep(path: Path, example: Drawing | None) -> None:
    if example:
        storage.save(path, msgspec.json.encode(ink_json.to_json(example)))
    else:
        path.unlink(missing_ok=True)


def _listed(name: str, example: Drawing) -> Message:
    [symbol] = example.symbols or ()
    return {"example": name, "name": symbol.kind, "strokes": list(map(ink_json.channels, example.strokes))}
