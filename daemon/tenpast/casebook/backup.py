"""Copying a data folder while a daemon may be writing to it."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tenpast_drivers import storage


def back_up(data_dir: Path, copy: Path) -> int:
    """Returns how many files were copied."""
    count = 0
    for path in _in_order(data_dir):
        with suppress(FileNotFoundError):  # just erased
            shutil.copy2(path, storage.private_folder(copy / path.parent.relative_to(data_dir)))
            count += 1
    return count


def _in_order(data_dir: Path) -> Iterator[Path]:
    """Whatever refers to something goes before it. Each stage is listed only when the last is copied."""
    yield from _files(data_dir / "devices")
    yield from (path for path in _files(data_dir / "tests") if path.suffix == ".tpc")
    for top in sorted(data_dir.iterdir()):
        if top.name not in ("devices", "run", "lost+found"):
            yield from (path for path in _files(top) if path.suffix != ".tpc")


def _files(path: Path) -> Iterator[Path]:
    """Unlike a glob, this follows links, and fails on a folder that it may not read."""
    if path.is_dir():
        for each in sorted(path.iterdir()):
            yield from _files(each)
    elif path.is_file() and not path.name.startswith("."):
        yield path
