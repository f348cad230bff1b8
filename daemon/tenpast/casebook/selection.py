"""Finding tests and unassigned drawings among a data folder's casebooks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import inf

from tenpast.casebook.archive import read_sheet
from tenpast.casebook.casebook import Casebook
from tenpast.casebook.filing import Folio, Test
from tenpast.casebook.gathering import gather
from tenpast.casebook.results import summary
from tenpast_protocols.errors import FilingError
from tenpast_protocols.symbols import Json


@dataclass(frozen=True)
class Found:
    book: Casebook
    what: Test | Folio

    @property
    def test(self) -> Test | None:
        return self.what if isinstance(self.what, Test) else None

    @property
    def naming(self) -> dict[str, str]:
        """The field by which a command names it."""
        return {"test" if self.test else "drawing": self.what.id}

    def to_json(self) -> Json:
        return {"pen": self.book.pen} | (
            summary(self.test) if self.test else self.naming | {"began": self.what.began}
        )


@dataclass(frozen=True)
class Filter:
    """None lets anything through."""

    participant: str | None
    visit: str | None
    outcome: str | None
    signed: bool | None
    since: float
    before: float

    def passes(self, found: Found) -> bool:
        test = found.test
        facts = (
            (test.participant, test.visit, test.outcome or "open", bool(test.signed)) if test else (None,) * 4
        )
        wanted = (self.participant, self.visit, self.outcome, self.signed)
        fits = all(each is None or each == fact for each, fact in zip(wanted, facts, strict=True))
        return fits and self.since <= found.what.began < self.before


def tests_in(books: Iterable[Casebook]) -> Iterator[Found]:
    return (Found(book, test) for book in books for test in book.filing.tests.values())


def unassigned_in(books: Iterable[Casebook]) -> Iterator[Found]:
    return (Found(book, folio) for book in books for folio in book.filing.folios.values() if not folio.test)


def named(books: Iterable[Casebook], name: str) -> Found:
    found = [
        Found(book, what)
        for book in books
        if (what := book.filing.tests.get(name) or book.filing.folios.get(name))
    ]
    if not found:
        raise FilingError(f"there is no test {name}; `tenpast tests` lists them")
    if len(found) > 1:
        raise FilingError(f"several pens have a test {name}; choose one with --pen")
    return found[0]


def drawn_during(found: Found) -> Iterator[Found]:
    """Unassigned ink that may be the same person's: a third page, or what the pen had stored."""
    book, test = found.book, found.test
    if test is None:
        return
    for other in unassigned_in([book]):
        if isinstance(other.what, Folio) and other.what.began >= test.began:
            first, last = gather(other.what, lambda journal: read_sheet(book.journal_path(journal))).span()
            if min(first, other.what.began) <= (test.finished or inf) and last >= test.began:
                yield other
