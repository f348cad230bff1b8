"""Writing a command's file whole or not at all, and never over a record."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, TextIO

from typer import Option

from tenpast_protocols.errors import TenpastError

Out = Annotated[Path, Option(metavar="PATH", help="The file to write.")]
Force = Annotated[bool, Option("--force", help="Replace the file if it exists.")]


@contextmanager
def output(out: Path, force: bool) -> Iterator[TextIO]:
    from tempfile import TemporaryDirectory

    if os.path.lexists(out) and not (force and out.is_file()):
        raise TenpastError(f"{out} exists" + "; --force replaces it" * out.is_file())
    if out.suffix.lower() in (".tpj", ".tpc"):
        raise TenpastError(f"{out} would take the place of a journal or a casebook")
    if not out.parent.is_dir():
        raise TenpastError(f"{out.parent} is not a folder")
    with TemporaryDirectory(dir=out.parent, prefix=".tenpast-") as folder:
        draft = Path(folder, out.name)
        with draft.open("w", encoding="utf-8") as file:
            yield file
        draft.replace(out)
