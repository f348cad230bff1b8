"""Feeds one pen's finished strokes to a recognizer, and publishes each reading."""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import msgspec

from tenpast.recognizer import Recognition, Recognizer
from tenpast.service.faults import Faults
from tenpast_drivers.driver import steady_time
from tenpast_protocols.bus import Message
from tenpast_protocols.journal.sheet import Sheet


@dataclass
class _Job:
    sheet: Sheet
    strokes: int
    arrived: float | None
    afresh: bool


class Labeller:
    """Reads at most one stroke in each turn of the event loop, so a backlog holds up no other pen."""

    def __init__(
        self,
        recognition: Recognition[Recognizer],
        warm: asyncio.Event,
        publish: Callable[[Message], None],
        faults: Faults,
    ) -> None:
        self._recognition, self._warm, self._publish, self._faults = recognition, warm, publish, faults
        self._jobs: deque[_Job] = deque()
        self._had_turn = False
        self._sheet: Sheet | None = None
        self._recognizer: Recognizer | None = None
        self._read = 0
        self._unheld = False
        self.delays: deque[float] = deque(maxlen=200)

    @property
    def backlog(self) -> int:
        return len(self._jobs)

    def add(self, sheet: Sheet, strokes: int, arrived: float) -> None:
        self._jobs.append(_Job(sheet, strokes, arrived if self._warm.is_set() else None, afresh=False))
        self.work()

    def reread(self, sheet: Sheet) -> None:
        self._jobs.append(_Job(sheet, sheet.finished, None, afresh=True))
        self.work()

    def work(self) -> None:
        if self._jobs and self._warm.is_set() and not self._had_turn:
            self._had_turn = True
            try:
                self._step(self._jobs[0])
            finally:
                asyncio.get_running_loop().call_soon(self._next_turn)

    def _next_turn(self) -> None:
        self._had_turn = False
        self.work()

    def _step(self, job: _Job) -> None:
        sheet = job.sheet
        try:
            if job.afresh or sheet is not self._sheet or self._read >= job.strokes:
                job.afresh, self._sheet, self._read = False, sheet, 0
                self._recognizer = self._recognition.new_recognizer(sheet.setup.form)
                self._unheld = bool(sheet.setup.held or sheet.setup.excluded)
            if self._recognizer is None:
                self._jobs.popleft()
                return
            reading = self._recognizer.extend([sheet.traces[self._read].to_stroke()])
            self._read += 1
            if self._read < job.strokes:
                return
            if self._unheld and self._read >= sheet.finished:
                reading, self._unheld = self._recognizer.hold(sheet.setup.held, sheet.setup.excluded), False
            self._publish(
                {
                    "drawing": sheet.id,
                    "strokes": self._read,
                    **reading.to_json(),
                    "recording": msgspec.to_builtins(sheet.recording()),
                }
            )
        except Exception as error:
            # Its state can't be trusted now. The exception's text is left out, as it could quote ink.
            self._recognizer = None
            failure = (
                f"labelling of drawing {sheet.id} stopped at stroke {self._read} ({type(error).__name__})"
            )
            self._faults.flash("recognizer", f"{failure}; its ink is still recorded")
        self._jobs.popleft()
        if job.arrived is not None:
            self.delays.append(steady_time() - job.arrived)
