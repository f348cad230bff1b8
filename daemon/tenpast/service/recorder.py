"""Writes journals. A write reaches the kernel at once, and the disk a moment later, off the live path."""

import heapq
import os
import re
import secrets
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from tenpast.service.syncer import Syncer
from tenpast_drivers import storage

MAX_HELD_BYTES = 32 * 2**20
"""For each pen while the disk refuses writes: about an hour of drawing without pause."""
_FILE_NAME = re.compile(r"(\d+)-[0-9a-f]+\.tpj")


class Recorder:
    """One pen's folder of journals. What the disk refuses is held, and written when it has room."""

    def __init__(self, folder: Path, syncer: Syncer, failed: Callable[[OSError], None]) -> None:
        self.folder = folder
        self._syncer, self._failed = syncer, failed
        self.serial = max(map(_serial, self.newest(1)), default=0)
        self._held: deque[tuple[Path, bytes]] = deque()
        self._held_bytes = 0
        self._open: tuple[Path, int] | None = None
        self.overflowed = False

    @property
    def recording(self) -> bool:
        return not self._held

    def newest(self, count: int) -> list[Path]:
        own = (path for path in self.folder.glob("*.tpj") if _FILE_NAME.fullmatch(path.name))
        return heapq.nlargest(count, own, key=_serial)

    def new_path(self) -> Path:
        """Names sort in order of creation, and say nothing of the patient or the date."""
        self.serial += 1
        return self.folder / f"{self.serial:06}-{secrets.token_hex(6)}.tpj"

    def append(self, path: Path, frames: Iterable[bytes]) -> bool:
        """Returns whether the frames have reached the file."""
        data, was_recording = b"".join(frames), not self._held
        try:
            if was_recording and not (data := data[self._write(path, data) :]):
                return True
        except OSError:
            pass  # `flush` tries again, and tells
        if self._held_bytes + len(data) > MAX_HELD_BYTES:
            self.overflowed = True
            return False
        self._held.append((path, data))
        self._held_bytes += len(data)
        return was_recording and self.flush()

    def flush(self) -> bool:
        try:
            while self._held:
                path, data = self._held[0]
                written = self._write(path, data)
                self._held_bytes -= written
                if written == len(data):
                    self._held.popleft()
                else:
                    self._held[0] = path, data[written:]
        except OSError as error:
            self.close()
            self._failed(error)
        return self.recording

    def close(self) -> None:
        if self._open:
            with suppress(OSError):
                os.close(self._open[1])
            self._open = None

    def _write(self, path: Path, data: bytes) -> int:
        if self._open is None or self._open[0] is not path:
            self.close()
            self._open = path, storage.open_private(path, os.O_APPEND)
            self._syncer.dirty.update(path.parents[:3])
            self._syncer.filesystems[os.fstat(self._open[1]).st_dev] = path.parent
        self._syncer.dirty.add(path)
        return os.write(self._open[1], data)


def _serial(path: Path) -> int:
    return int(path.name.partition("-")[0])
