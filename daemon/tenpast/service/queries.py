"""Questions about one pen's tests. None of them changes anything."""

import asyncio
from itertools import islice
from typing import Annotated

from msgspec import Meta, Struct

from tenpast.casebook.entries import Id, Text
from tenpast.casebook.filing import Folio, Test
from tenpast.casebook.results import summary
from tenpast.service.clerk import Clerk
from tenpast_protocols.bus import Message
from tenpast_protocols.setup import CLOCK


class _Query(Struct, tag_field="command"):
    pen: str


class Tests(_Query, tag="tests"):
    search: Text = ""
    count: Annotated[int, Meta(ge=1, le=100_000)] = 100


class Result(_Query, tag="result"):
    test: Id
    version: int | None = None
    draft: bool = False


class View(_Query, tag="view"):
    """What a screen shows of a test or a drawing: with neither named, of whatever is open."""

    test: Id | None = None
    drawing: Id | None = None
    ink: bool = True


Query = Tests | Result | View


async def answer(query: Query, clerk: Clerk, open_journal: str | None) -> Message:
    filing = clerk.book.filing
    if isinstance(query, Tests):
        tests = (t for t in reversed(filing.tests.values()) if query.search.lower() in t.participant.lower())
        loose = sorted((f for f in filing.folios.values() if not f.test), key=lambda folio: -folio.began)
        return {
            "tests": [summary(test) for test in islice(tests, query.count)],
            "unassigned": [{"drawing": folio.id, "began": folio.began} for folio in loose[: query.count]],
        }
    clerk.require_warm()
    if isinstance(query, View):
        folio = _subject(query, clerk, open_journal)[0]
        if folio and not folio.test and folio.mode != CLOCK:
            for _ in clerk.results.read_ahead(folio):
                await asyncio.sleep(0)
        return _view(query, clerk, open_journal)
    test = filing.test(query.test)
    return clerk.results.draft(test) if query.draft else clerk.results.result(test, query.version)


def _subject(query: View, clerk: Clerk, open_journal: str | None) -> tuple[Folio | None, Test | None]:
    filing = clerk.book.filing
    if query.drawing or query.test:
        folio = filing.folio(query.drawing) if query.drawing else None
        return folio, filing.test(query.test) if query.test else folio.test if folio else None
    return clerk.folio_of(open_journal) if open_journal else None, clerk.open


def _view(query: View, clerk: Clerk, open_journal: str | None) -> Message:
    folio, test = _subject(query, clerk, open_journal)
    loose = folio if folio and not (test and folio.test is test) else None
    shown = {each.id for each in (test, loose) if each}
    latest = (change for change, touched in reversed(clerk.book.ledger.changes.values()) if touched & shown)
    undo = next(latest, None)
    return {
        "test": test and clerk.results.draft(test, query.ink),
        "drawing": loose and clerk.results.drawing(loose, query.ink),
        "condition": folio.condition if folio and query.drawing else None,
        "undo": undo and {"change": undo.change, "command": undo.__struct_config__.tag},
        "traced": clerk.book.filing.traced,
    }
