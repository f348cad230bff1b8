"""One journal file, and the drawing in it."""

from pathlib import Path

from tenpast_protocols.errors import InkError
from tenpast_protocols.files.journal import Journal
from tenpast_protocols.journal import framing
from tenpast_protocols.journal.records import Record
from tenpast_protocols.journal.sheet import Sheet


class Notebook:
    """The sheet changes only by records, so the file always rebuilds what was seen live."""

    def __init__(self, path: Path, sheet: Sheet | None = None) -> None:
        self.path = path
        self.sheet = sheet or Sheet(path.stem)
        self.introduced = False
        """Whether this run of the daemon has signed the file."""
        self.damaged = False
        self.size = 0
        self._records: list[Record] = []
        self._frames: list[bytes] = []

    @classmethod
    def reopen(cls, path: Path) -> "Notebook":
        try:
            journal = Journal.load(path)
        except (InkError, OSError):
            notebook = cls(path)
            notebook.damaged = True
        else:
            notebook = cls(path, journal.sheets.get(path.stem))
            notebook.damaged = journal.first_damage is not None
        return notebook

    def write(self, record: Record) -> None:
        frame = framing.encode(record)
        self.sheet.apply(record)
        self.size += len(frame)
        self._records.append(record)
        self._frames.append(frame)

    def take(self) -> tuple[list[Record], list[bytes]]:
        unwritten = self._records, self._frames
        self._records, self._frames = [], []
        return unwritten
