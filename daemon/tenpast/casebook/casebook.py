"""One pen's casebook: an append-only file of entries, framed like a journal."""

import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from tenpast.casebook.entries import AnyEntry
from tenpast.casebook.filing import Filing
from tenpast.casebook.ledger import Ledger
from tenpast_drivers import storage
from tenpast_protocols.journal import framing

_pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(AnyEntry).decode


class Edition(NamedTuple):
    """A casebook written anew, and not yet in its place."""

    ledger: Ledger
    frames: list[bytes]
    covers: int
    """How many of the old one's entries it stands for."""


class Casebook:
    def __init__(self, data_dir: Path, pen: str) -> None:
        self.pen = pen
        self.path = data_dir / "tests" / pen / "casebook.tpc"
        self.journals = data_dir / "journals" / pen
        self._is_torn = False
        self.ledger = Ledger(self._read())

    @property
    def filing(self) -> Filing:
        return self.ledger.filing

    @property
    def damaged(self) -> bool:
        return self._is_torn or self.ledger.damaged

    def enter(self, entry: AnyEntry) -> tuple[bytes, set[str]]:
        """Returns the frame to append to the file, and the ids that the entry concerns."""
        return _frame(entry), self.ledger.enter(entry)

    def append(self, entry: AnyEntry) -> None:
        """For a pen that no daemon is serving. Returns once the entry is on the disk."""
        frame, _ = self.enter(msgspec.structs.replace(entry, pen="", at=time.time()))
        with os.fdopen(storage.open_private(self.path, os.O_APPEND), "ab") as file:
            file.write(frame)
        storage.sync(self.path)

    def edited(self, edit: Callable[[list[AnyEntry]], list[AnyEntry]]) -> Edition:
        """This changes nothing, so it can run in a thread."""
        old = self.ledger.entries.copy()
        new = edit(old)
        return Edition(Ledger(new), [_frame(entry) for entry in new], len(old))

    def adopt(self, edition: Edition) -> None:
        """Whatever has been entered since the edition was begun is kept too."""
        since = self.ledger.entries[edition.covers :]
        for entry in since:
            edition.ledger.enter(entry)
        storage.save(self.path, b"".join([*edition.frames, *map(_frame, since)]))
        self.ledger = edition.ledger

    def rewrite(self, kept: list[AnyEntry]) -> None:
        self.adopt(self.edited(lambda _: kept))

    def journal_path(self, journal: str) -> Path:
        return self.journals / f"{journal}.tpj"

    def _read(self) -> Iterator[AnyEntry]:
        data = self.path.read_bytes() if self.path.exists() else b""
        for frame in filter(None, data.split(framing.MARK)):
            try:
                yield _unpack(framing.unseal(frame))
            except (ValueError, msgspec.DecodeError):
                self._is_torn = True


def _frame(entry: AnyEntry) -> bytes:
    return framing.seal(_pack(entry))


def casebooks(data_dir: Path) -> list[Casebook]:
    return [Casebook(data_dir, path.parent.name) for path in sorted(data_dir.glob("tests/*/casebook.tpc"))]
