"""One module per ink file format, chosen by suffix."""

from collections.abc import Callable, Iterator
from pathlib import Path

from tenpast_protocols.errors import InkError
from tenpast_protocols.files import ink_json, journal, unipen
from tenpast_protocols.ink import Drawing

READERS: dict[str, Callable[[Path, bool], Iterator[Drawing | InkError]]] = {
    ".json": ink_json.read_json,
    ".jsonl": ink_json.read_jsonl,
    ".tpj": journal.read_journal,
    **dict.fromkeys(unipen.SUFFIXES, unipen.read_unipen),
    **dict.fromkeys((".tar", ".tgz", ".gz", ".xz"), unipen.read_archive),
}


def read_drawings(path: Path, *, truth: bool = True) -> Iterator[Drawing | InkError]:
    """Yield a file's drawings in order. Errors are yielded too, so that one never hides the rest.

    With `truth` false, symbols in the file are not looked at.
    """
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        yield InkError(f"{path}: not a kind of file that Tenpast reads ({', '.join(READERS)})")
        return
    try:
        yield from reader(path, truth)
    except OSError as error:
        yield InkError(f"{path}: {error.strerror}")
    except InkError as error:
        yield InkError(f"{path}: {error}")
