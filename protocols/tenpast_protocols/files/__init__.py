"""One module per ink file format, chosen by suffix."""

from collections.abc import Callable, Iterator
from pathlib import Path

from tenpast_protocols.errors import InkError
from tenpast_protocols.files import clocksketch, delimited, ink_json, inkml, journal, svc, unipen
from tenpast_protocols.ink import Drawing

READERS: dict[str, Callable[[Path, bool], Iterator[Drawing | InkError]]] = {
    ".json": ink_json.read_json,
    ".jsonl": ink_json.read_jsonl,
    ".tpj": journal.read_journal,
    ".svc": svc.read_svc,
    ".csk": clocksketch.read_clocksketch,
    **dict.fromkeys((".inkml", ".xml"), inkml.read_inkml),
    **dict.fromkeys((".csv", ".tsv"), delimited.read_delimited),
    **dict.fromkeys(unipen.SUFFIXES, unipen.read_unipen),
}
ARCHIVES = (".tar", ".tar.gz", ".tgz", ".tar.xz")


def read_drawings(path: Path, *, truth: bool = True) -> Iterator[Drawing | InkError]:
    """Yield a file's drawings in order. Errors are yielded too, so that one never hides the rest.

    With `truth` false, symbols in the file are not looked at.
    """
    reader = unipen.read_archive if path.name.lower().endswith(ARCHIVES) else READERS.get(path.suffix.lower())
    if reader is None:
        yield InkError(f"{path}: not a kind of file that Tenpast reads ({', '.join(READERS)})")
        return
    try:
        yield from reader(path, truth)
    except OSError as error:
        yield InkError(f"{path}: {error.strerror or error}")
    except InkError as error:
        yield InkError(f"{path}: {error}")
