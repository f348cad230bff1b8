"""Writes journals. A write reaches the kernel at once, and the disk a moment later, off the live path."""

import asyncio
import heapq
import os
import re
import secrets
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from contextlib import suppress
from pathlib import Path

from tenpast_drivers import storage

MAX_HELD_BYTES = 32 * 2**20
"""For each pen while the disk refuses writes: about an hour of drawing without pause."""
_FILE_NAME = re.compile(r"(\d+)-[0-9a-f]+\.tpj")


class Syncer:
    """Flushes one pen's files to the disk. It takes one thread, which leaves the rest to other pens."""

    def __init__(self, threads: Executor, failed: Callable[[OSError], None]) -> None:
        self.dirty: set[Path] = set()
        self._threads, self._failed = threads, failed
        self._round: asyncio.Task[bool] | None = None

    def start(self) -> asyncio.Task[bool]:
        """Begin a round, unless one is under way."""
        if self._round is None or self._round.done():
            self._round = asyncio.create_task(self._sync_dirty())
        return self._round

    async def finish(self) -> bool:
        """Returns once all that was written before the call is on the disk, or has failed."""
        return all([await asyncio.shield(self.start()) for _ in range(2)])

    async def _sync_dirty(self) -> bool:
        dirty, self.dirty = self.dirty, set()
        error = await asyncio.get_running_loop().run_in_executor(self._threads, _sync, dirty)
        if error:
            self._failed(error)
        return error is None


def _sync(paths: set[Path]) -> OSError | None:
    failure = None
    for path in paths:
        try:
            with suppress(FileNotFoundError):  # moved to an archive
                storage.sync(path)
        except OSError as error:
            failure = error
    return failure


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
        data, was_recording = b"".join(frames), self.recording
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
                written = os.write(self._descriptor(path), data)
                self._syncer.dirty.add(path)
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

    def _descriptor(self, path: Path) -> int:
        if self._open is None or self._open[0] is not path:
            self.close()
            self._open = path, storage.open_private(path, os.O_APPEND)
            self._syncer.dirty.update(path.parents[:3])
        return self._open[1]


def _serial(path: Path) -> int:
    return int(path.name.partition("-")[0])
