"""One module per ink file format, chosen by suffix."""

from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name

from tenpast_protocols.errors import InkError
from tenpast_protocols.ink import Drawing

UNIPEN_SUFFIXES = (".unp", ".unipen", ".dat", ".tra", ".tes")
READERS = {
    ".json": "ink_json:read_json",
    ".jsonl": "ink_json:read_jsonl",
    ".tpj": "journal:read_journal",
    ".svc": "svc:read_svc",
    ".csk": "clocksketch:read_clocksketch",
    **dict.fromkeys((".inkml", ".xml"), "inkml:read_inkml"),
    **dict.fromkeys((".csv", ".tsv"), "delimited:read_delimited"),
    **dict.fromkeys(UNIPEN_SUFFIXES, "unipen:read_unipen"),
}
"""Each is imported when it is first needed, as the daemon needs few of them."""
ARCHIVES = (".tar", ".tar.gz", ".tgz", ".tar.xz")


def read_drawings(path: Path | str, *, truth: bool = True) -> Iterator[Drawing | InkError]:
    """Yield a file's drawings in order. Errors are yielded too, so that one never hides the rest.

    With `truth` false, symbols in the file are not looked at.
    """
    path = Path(path)
    is_archive = path.name.lower().endswith(ARCHIVES)
    reader = "unipen_archive:read_archive" if is_archive else READERS.get(path.suffix.lower())
    if reader is None:
        yield InkError(f"{path}: not a kind of file that Tenpast reads ({', '.join(READERS)})")
        return
    try:
        yield from resolve_name(f"{__name__}.{reader}")(path, truth)
    except OSError as error:
        yield InkError(f"{path}: {error.strerror or error}")
    except InkError as error:
        yield InkError(f"{path}: {error}")
