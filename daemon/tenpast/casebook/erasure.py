"""Erasing a test or a drawing for good.

The `Erase` entry goes to the disk first, and names everything that is to go. Each step after that can be
repeated, and the last marks the entry as done. So a crash leaves a job that whoever comes next can finish.
"""

import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tenpast.casebook import entries
from tenpast.casebook.casebook import Casebook
from tenpast.casebook.entries import AnyEntry, Erase, Part, Stretch
from tenpast.casebook.filing import Filing
from tenpast.casebook.gathering import Sheets
from tenpast.casebook.striking import neighbours, reads_of, struck_journal, struck_result, within
from tenpast_drivers import storage
from tenpast_protocols.errors import FilingError
from tenpast_protocols.journal.sheet import Sheet
from tenpast_protocols.pens.events import Stored
from tenpast_protocols.symbols import Json

_ROUNDING = 1e-4


def is_new(command: Erase, book: Casebook) -> bool:
    """Asking again, by any change id, only finishes the job."""
    if book.ledger.has_seen(command) and (
        command.test in book.filing.tests or command.drawing in book.filing.folios
    ):
        raise FilingError(
            f"nothing was erased, as change {command.change} was already used for something else"
        )
    begun = ((each.test, each.drawing) == (command.test, command.drawing) for each in book.filing.erasing)
    return not (book.ledger.has_seen(command) or any(begun))


def planned(command: Erase, filing: Filing, sheet_of: Sheets) -> Erase:
    """The command, with what it erases spelled out."""
    if command.test and not command.drawing:
        folios = list(filing.test(command.test).drawings.values())
    elif command.drawing and not command.test:
        folios = [filing.folio(command.drawing)]
        if test := folios[0].test:
            raise FilingError(f"drawing {command.drawing} is in test {test.id}; erase that, or move it out")
    else:
        raise FilingError("name either a `test` or a `drawing` to erase")
    sheets = {part: sheet_of(part.journal) for folio in folios for part in folio.parts}
    return replace(
        command,
        folios=tuple(folio.id for folio in folios),
        parts=tuple(
            part._replace(end=part.end or max(part.start, len(sheet.traces)))
            for part, sheet in sheets.items()
        ),
        stretches=tuple(each for part, sheet in sheets.items() for each in _stretch(part, sheet)),
        done=False,
    )


def finish(book: Casebook) -> None:
    """Carry out every erasure that has been entered."""
    for entry in book.filing.erasing:
        erase_ink(book, entry)
        erase_signed(book, entry)
        book.rewrite(redacted(entry, book.ledger.entries))


def erase_ink(book: Casebook, entry: Erase) -> None:
    own, struck = {part.journal for part in entry.parts}, within(entry.parts)
    needed = {part.journal for folio in book.filing.folios.values() for part in folio.parts}
    once_its = {
        each.drawing
        for each in book.ledger.entries
        if isinstance(each, entries.Drawn) and _names(each, entry)
    }
    paths = neighbours(book.journals, own | once_its)
    reads = reads_of((path for path in paths if path.stem in own), struck)
    # Its own journals go last, as only they can tell which of the others' bytes are its.
    for path in sorted(paths, key=lambda path: (path.stem in own, path.stem not in needed)):
        if path.stem in own - needed:
            storage.draft_of(path).unlink(missing_ok=True)
            path.unlink()
            storage.sync(path.parent)
        elif (rest := struck_journal(path, struck, reads, entry.test)) is not None:
            storage.save(path, rest)


def erase_signed(book: Casebook, entry: Erase) -> None:
    """Another test may have been signed while it held this ink by mistake. This can run in a thread."""
    folder, journals = book.path.parent, {part.journal.encode() for part in entry.parts}
    for path in list(folder.iterdir()):
        if entry.test and re.fullmatch(rf"\.?{re.escape(entry.test)}\.v\d+\.json(\.new)?", path.name):
            path.unlink()
        elif ".json" in path.suffixes:
            with suppress(FileNotFoundError):  # a draft that has just been put in its place
                data = path.read_bytes()
                if any(journal in data for journal in journals):
                    _strike_signed(path, data, entry)
    storage.sync(folder)


def redacted(entry: Erase, made: list[AnyEntry]) -> list[AnyEntry]:
    """The casebook that is left. Other tests' filing can rest on this one's, so a nameless outline stays."""
    place = next(
        at for at, each in enumerate(made) if isinstance(each, Erase) and each.change == entry.change
    )
    alias = f"erased-{secrets.token_hex(8)}"
    done = replace(entry, test=entry.test and alias, done=True)
    return [*reversed(list(_survivors(made[:place], entry, alias))), done, *made[place + 1 :]]


def sifted(stored: Stored, device: str | None, filing: Filing) -> Stored:
    """A pen offers all that it holds, again and again. What has been erased must not come back."""
    stretches = [each for each in filing.stretches if each.device == device]
    kept = [
        stroke
        for stroke in stored.strokes
        if not any(
            each.page == stroke.samples.page
            and each.start <= stroke.samples.t[-1]
            and stroke.samples.t[0] <= each.end
            for each in stretches
        )
    ]
    return replace(stored, strokes=kept)


def _stretch(part: Part, sheet: Sheet) -> Iterator[Stretch]:
    traces = [trace for trace in sheet.traces[part.start : part.end] if trace]
    if traces and sheet.timing == "pen" and sheet.device and sheet.device.id:
        times = [trace.origin + trace.t[edge] for trace in traces for edge in (0, -1)]
        if part.end is None and sheet.cut_t is not None:  # what was drawn out of range, up to the finish
            times.append(max(sheet.origin + sheet.cut_t, *times))
        yield Stretch(sheet.device.id, sheet.page, min(times) - _ROUNDING, max(times) + _ROUNDING)


def _strike_signed(path: Path, data: bytes, entry: Erase) -> None:
    try:
        rest = struck_result(msgspec.json.decode(data, type=Json), within(entry.parts))
    except msgspec.DecodeError:  # torn, and so of no use to anyone
        path.unlink()
    else:
        if rest:
            storage.save(path, msgspec.json.encode(rest))


def _names(each: AnyEntry, entry: Erase) -> bool:
    return entry.test is not None and getattr(each, "test", None) == entry.test


def _survivors(earlier: list[AnyEntry], entry: Erase, alias: str) -> Iterator[AnyEntry]:
    """Newest first, as only a later join shows which drawings became the erased ones."""
    undos = {each.undoes: each for each in earlier if isinstance(each, entries.Undo)}
    folios, struck = set(entry.folios), within(entry.parts)
    for number, each in enumerate(reversed(earlier)):
        undo = undos.get(getattr(each, "change", ""))
        if isinstance(each, entries.Join) and not undo:
            (folios.add if each.onto in folios else folios.discard)(each.drawing)
        kept: AnyEntry | None = each
        if isinstance(each, entries.Undo):
            kept = None
        elif isinstance(each, entries.Correct) and not all(map(struck, each.refs)):
            kept = replace(each, overruled=()) if any(map(struck, each.refs)) else each
        elif isinstance(each, entries.Correct):
            kept = None
        elif not isinstance(each, Erase) and (
            _names(each, entry) or getattr(each, "drawing", None) in folios
        ):
            kept = (
                None if undo else _outline(each, alias if _names(each, entry) else None, f"{alias}.{number}")
            )
        if kept:
            yield from [undo, kept] if undo else [kept]


def _outline(each: AnyEntry, test: str | None, change: str) -> AnyEntry | None:
    """As much of an entry as filing needs. `test` is a new name for its test."""
    match each:
        case entries.BeginTest() | entries.FinishTest():
            return type(each)(test=test or each.test, at=each.at)
        case entries.Drawn():
            return replace(each, test=test or each.test)
        case entries.Move() | entries.Swap():
            return replace(each, test=test or each.test, change=change, by="")
        case entries.Split() | entries.Join() | entries.TraceFace():
            return replace(each, change=change, by="")
    return None
