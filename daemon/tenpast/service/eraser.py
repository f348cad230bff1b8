"""Erases a test while its pen is being served: first from memory, so that nothing writes it back."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from tenpast.casebook import erasure
from tenpast.casebook.casebook import Casebook
from tenpast.casebook.entries import Command, Erase, FinishTest
from tenpast.casebook.gathering import Sheets
from tenpast.casebook.results import summary
from tenpast.service.desk import Desk
from tenpast_drivers import storage
from tenpast_drivers.driver import steady_time
from tenpast_protocols.errors import FilingError, InkError
from tenpast_protocols.journal.records import BY_REQUEST
from tenpast_protocols.pens.events import Stored


class Eraser:
    def __init__(
        self,
        book: Casebook,
        desk: Desk,
        sheet_of: Sheets,
        carry_out: Callable[[Command], None],
        forget: Callable[[], None],
    ) -> None:
        self._book, self._desk = book, desk
        self._sheet_of, self._carry_out, self._forget = sheet_of, carry_out, forget
        self._holders = 0
        try:
            erasure.finish(book)
        except (OSError, InkError) as error:
            desk.failed(f"an erasure that was cut short can't be finished: {error}")

    @contextmanager
    def held_off(self) -> Iterator[None]:
        """For a job that holds ink while it waits, and would write it after an erasure."""
        self._holders += 1
        try:
            yield
        finally:
            self._holders -= 1

    @contextmanager
    def recovering(self, stored: Stored) -> Iterator[Stored]:
        """Gives those of a pen's stored strokes that have not been erased."""
        device = self._desk.scribe.device
        with self.held_off():
            yield erasure.sifted(stored, device.id if device else None, self._book.filing)

    async def erase(self, command: Erase) -> None:
        if self._holders:
            raise FilingError("this pen's records are being written; ask again in a moment")
        try:
            if erasure.is_new(command, self._book):
                self._begin(command)
            for entry in self._book.filing.erasing:
                self._let_go(entry)
                erasure.erase_ink(self._book, entry)
                with self.held_off():
                    await asyncio.to_thread(erasure.erase_signed, self._book, entry)
                    edition = await asyncio.to_thread(self._book.edited, partial(erasure.redacted, entry))
                self._settle_files()
                self._book.adopt(edition)
        except OSError as error:
            raise FilingError(f"the erasure is not finished ({error.strerror}); ask again") from None

    def _begin(self, command: Erase) -> None:
        filing = self._book.filing
        entry = erasure.planned(command, filing, self._sheet_of)
        test = filing.tests.get(command.test or "")
        if test and test is filing.open:
            self._carry_out(FinishTest(test=test.id, outcome="interrupted"))
        self._let_go(entry)
        last_word = summary(test) if test else None
        self._carry_out(erasure.planned(command, filing, self._sheet_of))  # now that its drawings have ended
        if last_word:
            self._desk.publish(last_word | {"participant": "", "visit": "", "signed": [], "erased": True})

    def _let_go(self, entry: Erase) -> None:
        journals, scribe = {part.journal for part in entry.parts}, self._desk.scribe
        if (sheet := scribe.drawing) and sheet.id in journals:
            if sheet.pen_is_down:
                raise FilingError("the pen is drawing on that sheet; ask again when it has lifted")
            scribe.end(BY_REQUEST, steady_time())
        self._settle_files()
        self._forget()
        self._desk.forget(journals)

    def _settle_files(self) -> None:
        """A file can be replaced only when nothing is waiting for it, and nothing holds it open."""
        self._desk.recorder.close()
        if not self._desk.recorder.recording:
            raise FilingError("nothing can be erased while the disk refuses writes; make room, and ask again")
        storage.sync(self._book.path)
