"""A data folder's drawings as they are filed, for commands that read many of them with no daemon."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from tenpast.casebook import signed
from tenpast.casebook.casebook import Casebook
from tenpast.casebook.entries import Condition, Part
from tenpast.casebook.filing import Corrections, Folio, Test
from tenpast.casebook.gathering import corrected, gather, setup_of
from tenpast.casebook.notes import remarks_on, remarks_without_ink
from tenpast.casebook.results import summary
from tenpast.speech.remark import Remark
from tenpast_protocols.errors import InkError, JournalDamage
from tenpast_protocols.files.journal import Journal
from tenpast_protocols.journal.sheet import Sheet
from tenpast_protocols.pens.events import Device
from tenpast_protocols.recording import Gap, RecordedDrawing, Recording
from tenpast_protocols.symbols import Json


@dataclass(frozen=True)
class Loaded:
    drawing: RecordedDrawing
    device: Device | None = None
    began: float | None = None
    """The Unix time at which `t` is 0."""
    remarks: tuple[Remark, ...] = ()
    """Timed like the strokes."""
    damage: tuple[JournalDamage, ...] = ()


@dataclass(frozen=True)
class Filed:
    """Enough to load one drawing in another process."""

    journals: Path
    casebook: Path
    folio: Folio
    corrections: Corrections

    @property
    def id(self) -> str:
        return self.folio.id

    @property
    def pen(self) -> str:
        return self.journals.name

    @property
    def has_ink(self) -> bool:
        """False for the one entry of a test in which nothing was drawn, and for a drawing refused."""
        return bool(self.folio.parts)

    @property
    def test(self) -> Json | None:
        return summary(self.folio.test) | {"pen": self.pen} if self.folio.test else None

    @property
    def condition(self) -> Condition | None:
        return self.folio.condition if self.folio.test else None

    def signed(self) -> Json | None:
        """The test's latest signed result."""
        test = self.folio.test
        return signed.read(self.casebook, test) if test and test.signed else None

    def load(self) -> Loaded:
        damage: list[JournalDamage] = []
        setup = setup_of(self.folio)

        @cache
        def sheet_of(journal: str) -> Sheet:
            return read_sheet(self.journals / f"{journal}.tpj", damage.append)

        if (test := self.folio.test) and not self.has_ink:
            blank = RecordedDrawing(self.id, (), recording=Recording("pen"), setup=setup)
            return Loaded(blank, remarks=remarks_without_ink(test))
        ink = gather(self.folio, sheet_of)
        if not ink.refs:
            raise InkError(f"drawing {self.id}: its journal is missing, or holds none of its ink")
        setup = corrected(replace(setup, mode=ink.first.setup.mode), self.corrections, ink.refs)
        strokes, first, remarks = tuple(ink.strokes()), ink.first, remarks_on(self.folio, sheet_of)
        drawing = RecordedDrawing(self.id, strokes, first.units, recording=ink.recording, setup=setup)
        return Loaded(drawing, first.device, first.began, remarks, tuple(damage))


class Archive:
    """Reads each casebook once and gives each drawing once, however many paths lead to it."""

    def __init__(self) -> None:
        self._pens: dict[tuple[Path, str], _Pen] = {}

    def filed(self, path: Path) -> Iterator[Filed] | None:
        """The drawings in a data folder, or in a journal or a folder of them there. Otherwise None."""
        path = path.resolve()
        data_dir = next((each for each in (path, *path.parents[:3]) if is_data_dir(each)), None)
        if data_dir is None or not path.exists():
            return None
        match path.relative_to(data_dir).parts:
            case () | ("journals",):
                folders = (each for pattern in ("journals/*/", "tests/*/") for each in data_dir.glob(pattern))
                pens = (self._pen(data_dir, name) for name in sorted({each.name for each in folders}))
                return (each for pen in pens for each in pen.everything())
            case ("journals", name) if path.is_dir():
                return self._pen(data_dir, name).everything()
            case ("journals", name, _) if path.suffix == ".tpj":
                return self._pen(data_dir, name).made_of(path.stem)
        return None

    @property
    def damaged(self) -> list[Path]:
        """Casebooks that were torn or damaged. The rest of each was read."""
        return [pen.book.path for pen in self._pens.values() if pen.book.damaged]

    def _pen(self, data_dir: Path, name: str) -> "_Pen":
        if (data_dir, name) not in self._pens:
            self._pens[data_dir, name] = _Pen(Casebook(data_dir, name))
        return self._pens[data_dir, name]


def is_data_dir(path: Path) -> bool:
    return (path / "journals").is_dir() and (path / "tests").is_dir()


class _Pen:
    def __init__(self, book: Casebook) -> None:
        self.book = book
        self._given: set[str] = set()
        self._holders: dict[str, list[Folio]] = defaultdict(list)
        for folio in book.filing.folios.values():
            for part in folio.parts:
                self._holders[part.journal].append(folio)
        self._corrections = book.filing.corrections_by_journal()

    def everything(self) -> Iterator[Filed]:
        """Test by test, and then what is unassigned."""
        filing = self.book.filing
        for test in filing.tests.values():
            yield from self._give(_folios_of(test))
        yield from self._give(filing.folios.values())
        for path in sorted(self.book.journals.glob("*.tpj")):  # in case the casebook has lost any
            if path.stem not in filing.journals and (sheet := read_sheet(path)).traces:
                yield from self._give([Folio(path.stem, [Part(path.stem)], sheet.began)])

    def made_of(self, journal: str) -> Iterator[Filed] | None:
        return self._give(self._holders[journal]) if journal in self.book.filing.journals else None

    def _give(self, folios: Iterable[Folio]) -> Iterator[Filed]:
        for folio in folios:
            if folio.id not in self._given:
                self._given.add(folio.id)
                own = (item for part in folio.parts for item in self._corrections[part.journal].items())
                yield Filed(self.book.journals, self.book.path, folio, dict(own))


def _folios_of(test: Test) -> list[Folio]:
    """A refusal is a blank sheet, and a test with no ink at all must still be listed."""
    folios = dict(test.drawings)
    if test.outcome in ("refused", "gave_up") or not folios:
        blank = Folio(f"{test.id}@{test.condition}", [], test.began, test, test.condition)
        folios.setdefault(test.condition, blank)
    return [folios[condition] for condition in sorted(folios)]


def read_sheet(path: Path, damaged: Callable[[JournalDamage], None] = lambda _: None) -> Sheet:
    """With no daemon to finish it, a stroke that was cut short counts as it is."""
    try:
        journal = Journal.load(path)
    except (InkError, OSError) as error:
        damaged(JournalDamage(f"{path}: {error.strerror if isinstance(error, OSError) else error}"))
        return Sheet(path.stem)
    if journal.first_damage is not None:
        damaged(JournalDamage(f"{path}: skipped {journal.damaged_bytes} damaged bytes; the rest was read"))
    sheet = journal.sheets.get(path.stem) or Sheet(path.stem)
    if sheet.pen_is_down:
        sheet.mark(Gap(*sheet.cursor, "unfinished"))
        sheet.finished = len(sheet.traces)
    return sheet
