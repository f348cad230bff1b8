"""What every export is made of."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Generic

from tenpast.study.batch import Made
from tenpast.study.case import Case
from tenpast_protocols.errors import TenpastError

_MAX_NAME_BYTES = 200


@dataclass(frozen=True)
class Export(Generic[Made]):
    make: Callable[[Case], Made | None]
    """Runs in any process, for each drawing."""
    write: Callable[[Iterable[Made], Path], None]
    """Is given what was made, in order, and a file to write or an empty folder to fill."""
    suffix: str | None = None
    """A path with this suffix is a file, and any other a folder. With none, `is_file` decides."""
    is_file: bool = False

    def writes_folder(self, out: Path) -> bool:
        return not (self.is_file or out.suffix.lower() == self.suffix)


class Names:
    """Two drawings may have one id, and must not end up as one file or one record."""

    def __init__(self, joiner: str = "-") -> None:
        self._joiner = joiner
        self._uses: dict[str, int] = {}

    def unique(self, wanted: str) -> str:
        name = wanted
        while name.casefold() in self._uses:
            self._uses[wanted.casefold()] += 1
            name = f"{wanted}{self._joiner}{self._uses[wanted.casefold()]}"
        self._uses[name.casefold()] = 1
        return name


def file_each(suffix: str, render: Callable[[Case], str | bytes]) -> Export[tuple[str, bytes]]:
    return Export(partial(_rendered, render), partial(_write_each, suffix), suffix)


def _rendered(render: Callable[[Case], str | bytes], case: Case) -> tuple[str, bytes] | None:
    if case.is_blank:
        return None
    content = render(case)
    return case.drawing.id, content.encode() if isinstance(content, str) else content


def _write_each(suffix: str, files: Iterable[tuple[str, bytes]], out: Path) -> None:
    names, is_folder = Names(), out.is_dir()
    for place, (name, content) in enumerate(files):
        if place and not is_folder:
            raise TenpastError(f"a {suffix} file holds one drawing, and there are more; give --out a folder")
        safe = re.sub(r"[^\w.+-]|^[.-]", "_", name).encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
        (out / f"{names.unique(safe or 'drawing')}{suffix}" if is_folder else out).write_bytes(content)


def moment(unix_time: float | None) -> str | None:
    return None if unix_time is None else f"{datetime.fromtimestamp(unix_time, UTC):%Y-%m-%dT%H:%M:%SZ}"
