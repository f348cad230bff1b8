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
    seen = set()
    for pattern in ("devices/**/*", "tests/*/casebook.tpc", "**/*"):
        for path in sorted(data_dir.glob(pattern)):
            passing = path.relative_to(data_dir).parts[0] == "run" or path.name.startswith(".")
            if path.is_file() and not passing and path not in seen:
                seen.add(path)
                yield path
