"""One pen's casebook: an append-only file of entries, framed like a journal, and the filing they make."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec

from tenpast.casebook import entries
from tenpast.casebook.entries import AnyEntry, Change, Correct, Erase, Undo
from tenpast.casebook.filing import Filing
from tenpast_drivers import storage
from tenpast_protocols.errors import FilingError, TenpastError
from tenpast_protocols.journal import framing

_pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(AnyEntry).decode
_REFILINGS = (entries.Split, entries.Join, entries.Move, entries.Swap)


class Casebook:
    def __init__(self, data_dir: Path, pen: str) -> None:
        self.pen = pen
        self.path = data_dir / "tests" / pen / "casebook.tpc"
        self.journals = data_dir / "journals" / pen
        self.damaged = False
        self.latest = 0.0
        """When the last entry was made."""
        self.filing = Filing()
        self.changes: dict[str, tuple[Change, set[str]]] = {}
        """Those that can be undone, oldest first, each with the ids that it concerns."""
        self._standing: list[AnyEntry] = []
        self._seen: set[str] = set()
        self._load(self.read())

    def has_seen(self, change: Change) -> bool:
        return change.change in self._seen

    def check_same(self, repeat: entries.BeginTest) -> None:
        """An id that is used again for someone else must not pass for a repeat."""
        first = next(e for e in self._standing if isinstance(e, entries.BeginTest) and e.test == repeat.test)
        if (first.participant, first.visit) != (repeat.participant, repeat.visit):
            raise FilingError(f"test {repeat.test} was begun for another participant or visit")

    def enter(self, entry: AnyEntry) -> tuple[bytes, set[str]]:
        """Returns the frame to append to the file, and the ids that the entry concerns."""
        touched = self._undo(entry) if isinstance(entry, Undo) else self._apply(entry)
        if isinstance(entry, Erase):
            self._close_erased()
        return framing.seal(_pack(entry)), touched

    def append(self, entry: AnyEntry) -> None:
        """For a pen that no daemon is serving. Returns once the entry is on the disk."""
        frame, _ = self.enter(msgspec.structs.replace(entry, pen="", at=time.time()))
        with os.fdopen(storage.open_private(self.path, os.O_APPEND), "ab") as file:
            file.write(frame)
        storage.sync(self.path)

    def read(self) -> list[AnyEntry]:
        """Every entry in the file, undone or not."""
        return list(self._decode(self.path.read_bytes() if self.path.exists() else b""))

    def rewrite(self, kept: list[AnyEntry]) -> None:
        storage.save(self.path, b"".join(framing.seal(_pack(entry)) for entry in kept))
        self.filing, self.changes, self._standing = Filing(), {}, []
        self._load(kept)

    def journal_path(self, journal: str) -> Path:
        return self.journals / f"{journal}.tpj"

    def _apply(self, entry: AnyEntry) -> set[str]:
        touched = self.filing.apply(entry)
        self._standing.append(entry)
        self.latest = entry.at
        if isinstance(entry, Change):
            self._seen.add(entry.change)
            self.changes[entry.change] = entry, touched
        return touched

    def _close_erased(self) -> None:
        """Some changes can't be undone after an erasure, as the ink that they would put back may be gone."""
        erased: set[str] = set()
        for name, (change, concerned) in reversed(list(self.changes.items())):
            if isinstance(change, Erase):
                erased |= concerned
            if erased and (isinstance(change, _REFILINGS) or not erased.isdisjoint(concerned)):
                del self.changes[name]

    def _undo(self, undo: Undo) -> set[str]:
        """File everything again without the change, unless something since has built on it."""
        if undo.undoes not in self.changes:
            raise FilingError(f"there is no change {undo.undoes} to undo")
        change, touched = self.changes[undo.undoes]
        kept = [entry for entry in self._standing if entry is not change]
        if isinstance(change, Correct):  # the usual case, and no filing rests on it
            self.filing.correct_afresh(set(change.refs), (each for each in kept if type(each) is Correct))
        else:
            self.filing = _filed_again(kept)
        self._standing = kept
        del self.changes[undo.undoes]
        self._seen.add(undo.change)
        return touched

    def _load(self, read: list[AnyEntry]) -> None:
        undos = [entry for entry in read if isinstance(entry, Undo)]
        self._seen = {name for undo in undos for name in (undo.change, undo.undoes)}
        skipped = set(self._seen)
        for entry in read:
            if not (isinstance(entry, Change) and entry.change in skipped):
                try:
                    self._apply(entry)
                except TenpastError:
                    self.damaged = True
                    if isinstance(entry, entries.Drawn):  # its test is lost, but its ink can still be found
                        self._apply(msgspec.structs.replace(entry, test=None))
        self._close_erased()

    def _decode(self, data: bytes) -> Iterator[AnyEntry]:
        for frame in filter(None, data.split(framing.MARK)):
            try:
                yield _unpack(framing.unseal(frame))
            except (ValueError, msgspec.DecodeError):
                self.damaged = True


def _filed_again(kept: list[AnyEntry]) -> Filing:
    filing = Filing()
    try:
        for entry in kept:
            filing.apply(entry)
    except FilingError as error:
        raise FilingError(f"that can't be undone, as later filing depends on it: {error}") from None
    return filing


def casebooks(data_dir: Path) -> list[Casebook]:
    return [Casebook(data_dir, path.parent.name) for path in sorted(data_dir.glob("tests/*/casebook.tpc"))]
