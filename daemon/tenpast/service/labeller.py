"""Feeds one pen's ink to its mode, and publishes each reading."""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from msgspec import Raw

from tenpast.recognizer import Follower, Recognition, Recognizer
from tenpast.service.faults import Faults
from tenpast_drivers.driver import steady_time
from tenpast_protocols.bus import Message, pack
from tenpast_protocols.journal.sheet import Sheet
from tenpast_protocols.setup import Form
from tenpast_protocols.symbols import Reading, Symbol

SAMPLES_IN_A_TURN = 8


@dataclass
class _Read:
    sheet: Sheet
    strokes: int
    arrived: float | None
    afresh: bool


@dataclass
class _Follow:
    """A stroke that was still being drawn. It keeps its place in the queue, so that its labels come last."""

    sheet: Sheet
    stroke: int
    follower: Follower | None
    done: int = 0


class Labeller:
    """Reads at most one stroke in each turn of the event loop, so a backlog holds up no other pen."""

    def __init__(
        self,
        modes: Callable[[str], Recognition[Recognizer]],
        warm: asyncio.Event,
        publish_labels: Callable[[Message], None],
        publish_shape: Callable[[Message], None],
        faults: Faults,
    ) -> None:
        self._modes, self._warm, self._faults = modes, warm, faults
        self._publish_labels, self._publish_shape = publish_labels, publish_shape
        self._jobs: deque[_Read | _Follow] = deque()
        self._had_turn = False
        self._following: _Follow | None = None
        self._sheet: Sheet | None = None
        self._recognizer: Recognizer | None = None
        self._mode = ""
        self._basis: tuple[Recognition[Recognizer], Form] | None = None
        self._read = 0
        self._unheld = False
        self._frames: dict[int, tuple[Symbol, Raw]] = {}
        self.delays: deque[float] = deque(maxlen=200)

    @property
    def backlog(self) -> int:
        return len(self._jobs)

    def add(self, sheet: Sheet, strokes: int, arrived: float) -> None:
        self._jobs.append(_Read(sheet, strokes, arrived if self._warm.is_set() else None, afresh=False))
        self.work()

    def reread(self, sheet: Sheet) -> None:
        self._jobs.append(_Read(sheet, sheet.finished, None, afresh=True))
        self.work()

    def follow(self, sheet: Sheet, stroke: int) -> None:
        """The stroke has grown."""
        job = self._following
        if job is None or job.sheet is not sheet or job.stroke != stroke:
            job = self._following = _Follow(sheet, stroke, None)
        if self._warm.is_set() and self._modes(sheet.setup.mode).new_follower:
            self._jobs.append(job)
            self.work()

    def forget(self, journals: set[str]) -> None:
        """Some of their ink is being erased."""
        self._jobs = deque(job for job in self._jobs if job.sheet.id not in journals)
        if self._sheet and self._sheet.id in journals:
            self._sheet = self._recognizer = self._following = None
            self._frames = {}

    def work(self) -> None:
        if self._jobs and self._warm.is_set() and not self._had_turn:
            self._had_turn = True
            try:
                job = self._jobs[0]
                if self._read_stroke(job) if isinstance(job, _Read) else self._read_samples(job):
                    self._jobs.popleft()
            finally:
                asyncio.get_running_loop().call_soon(self._next_turn)

    def _next_turn(self) -> None:
        self._had_turn = False
        self.work()

    def _read_stroke(self, job: _Read) -> bool:
        """Returns whether the job is done."""
        sheet, setup = job.sheet, job.sheet.setup
        try:
            if job.afresh or sheet is not self._sheet or self._read >= job.strokes:
                self._begin(sheet, job)
            if self._recognizer is None:
                return True
            unread = sheet.traces[self._read : min(self._read + 1, job.strokes)]
            reading = self._recognizer.extend([trace.to_stroke() for trace in unread])
            self._read += len(unread)
            if self._read < job.strokes:
                return False
            if self._unheld and self._read >= sheet.finished and self._mode == setup.mode:
                reading, self._unheld = self._recognizer.hold(setup.held, setup.excluded), False
            self._publish_labels(
                {
                    "drawing": sheet.id,
                    "mode": self._mode,
                    "strokes": self._read,
                    **self._packed(reading),
                    "recording": sheet.recording(),
                }
            )
        except Exception as error:
            self._recognizer = None  # its state can't be trusted now
            self._failed(f"labelling of drawing {sheet.id} stopped at stroke {self._read}", error)
        if job.arrived is not None:
            self.delays.append(steady_time() - job.arrived)
        return True

    def _begin(self, sheet: Sheet, job: _Read) -> None:
        """Start over, unless only the corrections have changed."""
        setup, afresh, job.afresh = sheet.setup, job.afresh, False
        basis = self._modes(setup.mode), setup.form
        same_ink = afresh and sheet is self._sheet and self._read == job.strokes and not sheet.amended
        if same_ink and self._recognizer and basis == self._basis:
            self._unheld = True
            return
        self._sheet, self._mode, self._basis, self._read = sheet, setup.mode, basis, 0
        self._recognizer = basis[0].new_recognizer(setup.form)
        self._unheld = bool(setup.held or setup.excluded)

    def _packed(self, reading: Reading) -> Message:
        """A symbol that the recognizer has given before, the very same one, is not packed again."""
        known, self._frames = self._frames, {}
        for symbol in reading.symbols:
            self._frames[id(symbol)] = known.get(id(symbol)) or (symbol, Raw(pack(symbol.to_json())))
        symbols = [self._frames[id(symbol)][1] for symbol in reading.symbols]
        return Reading(0, (), reading.quarter_turns, reading.connections).to_json() | {"symbols": symbols}

    def _read_samples(self, job: _Follow) -> bool:
        sheet, trace = job.sheet, job.sheet.traces[job.stroke]
        try:
            if not job.done and (new_follower := self._modes(sheet.setup.mode).new_follower):
                job.follower = new_follower()
            if job.follower is None:
                return True
            for at in range(job.done, min(len(trace), job.done + SAMPLES_IN_A_TURN)):
                job.done += 1
                shape = job.follower.add(trace.x[at], trace.y[at], trace.t[at])
                self._publish_shape({**shape, "drawing": sheet.id, "stroke": job.stroke, "samples": job.done})
        except Exception as error:
            job.follower, job.done = None, len(trace)
            self._failed(f"stroke {job.stroke} of drawing {sheet.id} could not be followed", error)
        return job.done >= len(trace)

    def _failed(self, what: str, error: Exception) -> None:
        # The exception's text is left out, as it could quote ink.
        self._faults.flash("recognizer", f"{what} ({type(error).__name__}); its ink is still recorded")
