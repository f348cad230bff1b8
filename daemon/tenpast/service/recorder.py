"""Writes journals. A write reaches the kernel at once, and the disk a moment later, off the live path."""

import asyncio
import heapq
import os
import re
import secrets
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from tenpast_drivers import storage

MAX_HELD_BYTES = 32 * 2**20
"""For each pen while the disk refuses writes: about an hour of drawing without pause."""
_FILE_NAME = re.compile(r"(\d+)-[0-9a-f]+\.tpj")


class Syncer:
    """Flushes files to the disk from other threads."""

    def __init__(self) -> None:
        self._dirty: dict[Path, Callable[[OSError], None]] = {}
        self._threads = ThreadPoolExecutor(8, "sync")
        self._one_round = asyncio.Lock()

    def soon(self, path: Path, failed: Callable[[OSError], None]) -> None:
        self._dirty[path] = failed

    async def sync(self) -> bool:
        """Returns once all that was written before the call is on the disk, or has failed."""
        async with self._one_round:
            dirty, self._dirty = self._dirty, {}
            loop = asyncio.get_running_loop()
            errors = await asyncio.gather(
                *(loop.run_in_executor(self._threads, _sync, path) for path in dirty)
            )
        for failed, error in zip(dirty.values(), errors, strict=True):
            if error:
                failed(error)
        return not any(errors)


def _sync(path: Path) -> OSError | None:
    try:
        with suppress(FileNotFoundError):  # moved to an archive
            storage.sync(path)
    except OSError as error:
        return error
    return None


class Recorder:
    """One pen's folder of journals. What the disk refuses is held, and written when it has room."""

    def __init__(self, folder: Path, syncer: Syncer, failed: Callable[[OSError], None]) -> None:
        self.folder = folder
        self._syncer, self._failed = syncer, failed
        self._serial = max(map(_serial, self.newest(1)), default=0)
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
        self._serial += 1
        return self.folder / f"{self._serial:06}-{secrets.token_hex(6)}.tpj"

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
                self._syncer.soon(path, self._failed)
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
            for folder in path.parents[:3]:
                self._syncer.soon(folder, self._failed)
        return self._open[1]


def _serial(path: Path) -> int:
    return int(path.name.partition("-")[0])
