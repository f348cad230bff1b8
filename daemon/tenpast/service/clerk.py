"""Keeps one pen's casebook: files each new drawing, and carries out the examiner's commands."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from itertools import chain

import msgspec
from msgspec.structs import replace

from tenpast.casebook import entries, signed
from tenpast.casebook.casebook import Casebook
from tenpast.casebook.completion import completed
from tenpast.casebook.filing import Folio, Test, other
from tenpast.casebook.gathering import corrected, setup_of
from tenpast.casebook.notes import timed
from tenpast.casebook.results import Results, summary
from tenpast.recognizer import Assessor, Recognition, Recognizer
from tenpast.service import kiosk
from tenpast.service.desk import Desk
from tenpast.service.eraser import Eraser
from tenpast.service.notebook import Notebook
from tenpast_drivers import storage
from tenpast_drivers.driver import steady_time
from tenpast_protocols.bus import Message
from tenpast_protocols.errors import FilingError
from tenpast_protocols.journal.records import BY_REQUEST, MAX_STROKES, Noted
from tenpast_protocols.journal.sheet import Sheet

_NOTEBOOKS_KEPT = 8
_LAPSES = ("absence", "another pen", "limit")


class Clerk:
    def __init__(
        self,
        book: Casebook,
        recognition: Recognition[Assessor],
        desk: Desk,
        other_modes: Callable[[str], Recognition[Recognizer]] | None = None,
    ) -> None:
        self.book, self._desk = book, desk
        self.results = Results(book, self._sheet, recognition, other_modes)
        self._notebooks: OrderedDict[str, Notebook] = OrderedDict()
        self._news: set[str] = set()
        self._active = steady_time() - abs(time.time() - book.ledger.latest)
        self.eraser = Eraser(book, desk, self._sheet, self._carry_out, self._forget)

    @property
    def open(self) -> Test | None:
        return self.book.filing.open

    async def obey(self, command: entries.Command) -> Message:
        if isinstance(command, entries.Erase):
            await self.eraser.erase(command)
            return {}
        if isinstance(command, entries.Undo):
            await asyncio.to_thread(self.book.ledger.rehearse, command)
        if not self._is_repeat(command):
            if isinstance(command, entries.SignOff):
                with self.eraser.held_off():
                    await self._sign(command)
            elif isinstance(command, entries.Note | entries.Transcript):
                current = self.folio_of(sheet.id) if (sheet := self._desk.scribe.drawing) else None
                self._enter(timed(command, self.book.filing, self._sheet, current))
            else:
                if isinstance(command, entries.Correct):
                    self.require_warm()
                self._carry_out(completed(command, self.book.filing, self.results))
        test = self.book.filing.tests.get(getattr(command, "test", None) or "")
        return (summary(test) if test else {}) | {"recorded": self._desk.recorder.recording}

    def require_warm(self) -> None:
        if not self._desk.warm.is_set():
            raise FilingError("the recognizer is still warming up")

    def written(self, notebook: Notebook) -> None:
        """Called with every notebook just before its new records go to its file."""
        sheet = notebook.sheet
        if sheet.traces:
            self._keep(notebook)
            if sheet.id not in self.book.filing.journals:
                self._enter(self._place_for(sheet))
                self._note(notebook, self.book.filing.folios[sheet.id])
            elif len(sheet.traces) > (start := self.book.filing.unclaimed.get(sheet.id, MAX_STROKES + 1)):
                rest = (entries.Part(sheet.id, start),)
                self._enter(entries.Drawn(drawing=f"{sheet.id}+{start}", parts=rest, mode=sheet.setup.mode))

    def shelf(self) -> Iterator[Notebook]:
        """What the patient may go back to. When a drawing has been asked for, the next ink begins it."""
        test = self.open
        if test and not test.lapsed and test.condition in test.drawings:
            for condition in (test.condition, other(test.condition)):
                if (folio := test.drawings.get(condition)) and folio.parts[-1].end is None:
                    yield self._notebook(folio.parts[-1].journal)

    def resumed(self, sheet: Sheet) -> None:
        if (folio := self.folio_of(sheet.id)) and (test := folio.test) and test is self.open:
            self._enter(entries.BeginDrawing(test=test.id, condition=folio.condition))

    def ended(self, reason: str) -> None:
        if reason in _LAPSES:
            self._lapse()

    def cut(self) -> None:
        """The examiner ended a drawing, so the next ink must not resume it."""
        if (test := self.open) and not test.lapsed and other(test.condition) not in test.drawings:
            self._enter(entries.BeginDrawing(test=test.id, condition=other(test.condition)))
        else:
            self._lapse()

    def changed(self, journal: str) -> None:
        if (folio := self.folio_of(journal)) and folio.test:
            self._announce({folio.test.id})

    def tick(self, now: float) -> None:
        if sheet := self._desk.scribe.drawing:
            self._active = max(self._active, sheet.last_at)
        elif now - self._active > self._desk.scribe.absence:
            self._lapse()

    def _is_repeat(self, command: entries.Command) -> bool:
        filing = self.book.filing
        match command:
            case entries.Change():
                return self.book.ledger.has_seen(command)
            case entries.BeginTest() if command.test in filing.tests:
                self.book.ledger.check_same(command)
                return True
            case entries.BeginDrawing():
                test = filing.test(command.test)
                return test.condition == command.condition and not test.lapsed
            case entries.FinishTest():
                return filing.test(command.test).outcome is not None
        return False

    def _carry_out(self, command: entries.Command) -> None:
        touched = self._enter(command)
        self._active = now = steady_time()
        if isinstance(command, entries.BeginTest | entries.BeginDrawing | entries.FinishTest):
            self._desk.scribe.end(BY_REQUEST, now)
            self._desk.scribe.expect(self.open is not None)
        filing = self.book.filing
        tests = [filing.tests[name] for name in touched if name in filing.tests]
        folios = [filing.folios[name] for name in touched if name in filing.folios]
        for folio in {*folios, *(folio for test in tests for folio in test.drawings.values())}:
            for notebook in (self._notebook(part.journal) for part in folio.parts):
                if self._note(notebook, folio) and notebook.sheet.finished:
                    self._desk.reread(notebook.sheet)
                self._desk.commit(notebook)

    async def _sign(self, command: entries.SignOff) -> None:
        self.require_warm()
        test = self.book.filing.test(command.test)
        if test is self.open:
            raise FilingError(f"test {test.id} must be finished before it is signed off")
        if not command.by.strip():
            raise FilingError("signing off needs `by`: who signs")
        result, version = self.results.draft(test), len(test.signed) + 1
        if command.digest not in ("", result["digest"]):
            raise FilingError("the result has changed since it was shown; look at it again")
        if result["version"] is None:
            frozen = msgspec.json.encode(result | {"version": version})
            try:
                await asyncio.to_thread(storage.save, signed.path(self.book.path, test.id, version), frozen)
            except OSError as error:
                raise FilingError(f"the signed result can't be written: {error.strerror}") from None
            self._enter(replace(command, digest=result["digest"]))

    def _enter(self, entry: entries.AnyEntry) -> set[str]:
        frame, touched = self.book.enter(replace(entry, pen="", at=time.time()))
        self._desk.recorder.append(self.book.path, [frame])
        self._announce(touched & self.book.filing.tests.keys())
        return touched

    def _place_for(self, sheet: Sheet) -> entries.Drawn:
        """Ink from a pen's memory could be from any time, so the examiner files that."""
        test = self.open
        if test and not test.lapsed and not sheet.amended:
            for condition in (test.condition, other(test.condition)):
                if condition not in test.drawings and kiosk.may_be(sheet.page, test.id, condition):
                    return entries.Drawn(drawing=sheet.id, test=test.id, condition=condition)
        return entries.Drawn(drawing=sheet.id, mode=sheet.setup.mode)

    def _note(self, notebook: Notebook, folio: Folio) -> bool:
        """Copy what bears on a journal into it, so that it reads the same alone. Says if labels change."""
        sheet = notebook.sheet
        opens_it = any(part.journal == sheet.id and not part.start for part in folio.parts)
        refs = [(sheet.id, index) for index in range(sheet.finished)]
        old, new = (
            sheet.setup,
            corrected(setup_of(folio) if opens_it else sheet.setup, self.book.filing.corrections, refs),
        )
        if new != old and sheet.traces:
            notebook.write(Noted(sheet.id, new))
        return (new.mode, new.form.face, new.held, new.excluded) != (
            old.mode,
            old.form.face,
            old.held,
            old.excluded,
        )

    def _lapse(self) -> None:
        if self.open and not self.open.lapsed:
            self._enter(entries.Lapsed(test=self.open.id))

    def folio_of(self, journal: str) -> Folio | None:
        """The drawing that a journal's next stroke would be in."""
        folios = self.book.filing.folios
        likely = [folios[journal]] if journal in folios else []
        growing = (
            folio
            for folio in chain(likely, reversed(folios.values()))
            if any(part.journal == journal and part.end is None for part in folio.parts)
        )
        return next(growing, None)

    def _forget(self) -> None:
        self._notebooks.clear()
        self.results.forget()

    def _sheet(self, journal: str) -> Sheet:
        return self._notebook(journal).sheet

    def _notebook(self, journal: str) -> Notebook:
        current = self._desk.scribe.notebook
        if current and current.sheet.id == journal:
            return current
        return self._keep(self._notebooks.get(journal) or Notebook.reopen(self.book.journal_path(journal)))

    def _keep(self, notebook: Notebook) -> Notebook:
        self._notebooks[notebook.sheet.id] = notebook
        self._notebooks.move_to_end(notebook.sheet.id)
        # While the disk is full, the files are behind what is in memory.
        if len(self._notebooks) > _NOTEBOOKS_KEPT and self._desk.recorder.recording:
            self._notebooks.popitem(last=False)
        return notebook

    def _announce(self, tests: set[str]) -> None:
        if tests and not self._news:
            self._desk.later(self._tell)
        self._news |= tests

    def _tell(self) -> None:
        news, self._news = self._news, set()
        tests = self.book.filing.tests
        for test in sorted((tests[name] for name in news & tests.keys()), key=lambda test: test.began):
            message = summary(test)
            try:
                if self._desk.warm.is_set():
                    message = self.results.draft(test, ink=False)
            except Exception as error:  # its text could quote ink
                self._desk.failed(
                    f"a test could not be assessed ({type(error).__name__}); its ink is recorded"
                )
            self._desk.publish(message)
