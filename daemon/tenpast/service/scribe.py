"""Turns what a pen reports into records: whose ink it is, which stroke, and at what time."""

import time
from collections.abc import Callable, Iterable
from math import dist
from pathlib import Path

from msgspec.structs import replace

from tenpast.service.notebook import Notebook
from tenpast_protocols.journal.records import (
    MAX_STROKES,
    Anchor,
    Began,
    Bytes,
    Ended,
    Ink,
    Linked,
    Lost,
    Opened,
    Resumed,
    Up,
    Whole,
)
from tenpast_protocols.journal.sheet import Sheet
from tenpast_protocols.pens.events import Device, Samples
from tenpast_protocols.setup import CLOCK

MAX_STROKE_POINTS = 20_000
MAX_DRAWING_POINTS = 1_000_000
MAX_JOURNAL_BYTES = 256 * 2**20
SILENT_STROKE_SECONDS = 10
CLOCK_SLIP_SECONDS = 1
PAUSE_SECONDS = 1.0
"""Longer than the pen is lifted between the strokes of one gesture."""
ANOTHER_SHEET_MM = 600
"""Longer than the diagonal of A3. Pens with no page address still place each sheet somewhere else."""


class Scribe:
    def __init__(
        self,
        header: Opened,
        absence: float,
        new_path: Callable[[], Path],
        commit: Callable[[Notebook], None],
        shelf: Callable[[], Iterable[Notebook]],
        mode_for: Callable[[str | None], str],
        page_strokes: int | None,
    ) -> None:
        self._header, self.absence = header, absence
        self._new_path, self._commit, self._shelf = new_path, commit, shelf
        self.mode_for, self._page_strokes = mode_for, page_strokes
        self._expecting = False
        self._missed: str | None = None
        self.notebook: Notebook | None = None
        self.device: Device | None = None
        self._pen_id: str | None = None
        self._unfiled: list[bytes] = []

    @property
    def drawing(self) -> Sheet | None:
        return self.notebook.sheet if self.notebook and self.notebook.sheet.traces else None

    def resume(self, notebook: Notebook, now: float) -> None:
        """Take up a drawing that an earlier run left open, unless it has been left too long."""
        self.notebook, sheet = notebook, notebook.sheet
        self._pen_id = sheet.device.id if sheet.device else None
        self.introduce(notebook, now)
        if not 0 <= now - sheet.last_at <= self.absence:
            self.lift("restart")
            self.end("absence", now)
        elif sheet.setup.mode != self.mode_for(sheet.page):
            self.end("another mode", now)
        else:
            self.interrupt("restart")

    def link(self, device: Device, now: float) -> None:
        if device.id and self._pen_id and device.id != self._pen_id:
            self.end("another pen", now)
        self.device, self._pen_id = device, device.id or self._pen_id

    def keep(self, raw: bytes) -> None:
        """Bytes wait to be filed until it is known which drawing their ink is in."""
        self._unfiled.append(raw)

    def ink(self, samples: Samples, now: float) -> None:
        notebook = self.notebook
        is_down = notebook and notebook.sheet.pen_is_down
        cause = _break_in_stroke(notebook.sheet, samples) if notebook and is_down else None
        if is_down and not cause:
            notebook = self._file_bytes(now)
        else:
            self.lift(cause)
            notebook = self._begin_stroke(samples, now)
        sheet = notebook.sheet
        (stroke, offset), times = sheet.cursor, drawing_times(sheet, samples)
        notebook.write(
            Ink(sheet.id, stroke, offset, now, samples.page, samples.x, samples.y, times, samples.p)
        )

    def expect(self, expecting: bool) -> None:
        """During a test, what is lost before a drawing's first stroke may have been part of it."""
        self._expecting, self._missed = expecting, None

    def make_whole(self, reopen: bool) -> None:
        if self.notebook and (sheet := self.drawing) and sheet.is_interrupted:
            self.notebook.write(Whole(sheet.id, reopen))

    def lose(self, cause: str, lost: int | None = None) -> None:
        if self._expecting and not self.drawing:
            self._missed = cause
        if self.notebook and (sheet := self.drawing) and not sheet.has_gap(*sheet.cursor):
            self.notebook.write(Lost(sheet.id, *sheet.cursor, cause, lost))

    def lift(self, inferred: str | None = None) -> None:
        if self.notebook and (sheet := self.notebook.sheet).pen_is_down:
            if inferred:
                self.lose(inferred)
            self.notebook.write(Up(sheet.id, *sheet.cursor))

    def interrupt(self, cause: str) -> None:
        """Nobody was listening for a while, whether the pen was down or up."""
        self.lose(cause)
        self.lift()

    def end(self, reason: str, now: float) -> None:
        if notebook := self.notebook:
            self.lift(reason)
            if notebook.sheet.traces:
                notebook.write(Ended(notebook.sheet.id, now, reason))
            self.notebook = None
            self._commit(notebook)

    def tick(self, now: float) -> None:
        if sheet := self.drawing:
            if now - sheet.last_at > SILENT_STROKE_SECONDS:
                self.lift("lost pen-up")
            if now - sheet.last_at > self.absence:
                self.end("absence", now)
        if self.notebook and self.notebook.size > MAX_JOURNAL_BYTES:
            self.end("limit", now)

    def commit(self, now: float) -> None:
        if self._unfiled:
            self._file_bytes(now)
        if self.notebook:
            self._commit(self.notebook)

    def introduce(self, notebook: Notebook, now: float) -> None:
        if not notebook.introduced:
            notebook.introduced = True
            notebook.write(replace(self._header, at=now, unix_time=time.time()))
        if self.device and notebook.sheet.device is not self.device:
            notebook.write(Linked(now, self.device))

    def _begin_stroke(self, samples: Samples, now: float) -> Notebook:
        if (sheet := self.drawing) and (reason := self._break_in_drawing(sheet, samples, now)):
            self.end(reason, now)
        if not self.drawing:
            self._go_back(samples)
        notebook = self._file_bytes(now)
        sheet = notebook.sheet
        if not sheet.traces:
            notebook.write(Began(sheet.id, time.time(), self.mode_for(samples.page)))
            notebook.write(Anchor(sheet.id, samples.t[0], samples.timing))
        elif not sheet.pen_is_down and _clock_restarted(sheet, samples):
            by_host = sheet.last_t + now - sheet.last_at
            notebook.write(Anchor(sheet.id, samples.t[0] - by_host, samples.timing))
        if self._missed:
            notebook.write(Lost(sheet.id, *sheet.cursor, self._missed))
            self._missed = None
        return notebook

    def _go_back(self, samples: Samples) -> None:
        for notebook in self._shelf():
            sheet = notebook.sheet
            if sheet.traces and not (_is_elsewhere(sheet, samples) or is_full(sheet)):
                if self.notebook:
                    self._commit(self.notebook)
                self.notebook = notebook
                notebook.write(Resumed(sheet.id))
                return

    def _file_bytes(self, now: float) -> Notebook:
        notebook = self.notebook = self.notebook or Notebook(self._new_path())
        self.introduce(notebook, now)
        for raw in self._unfiled:
            notebook.write(Bytes(now, raw))
        self._unfiled.clear()
        return notebook

    def _break_in_drawing(self, sheet: Sheet, samples: Samples, now: float) -> str | None:
        by_pen = samples.t[0] - sheet.origin - sheet.last_t if samples.timing == sheet.timing else 0
        if max(now - sheet.last_at, by_pen) > self.absence:
            return "absence"
        if _is_elsewhere(sheet, samples):
            return "page"
        if self._page_strokes and sheet.setup.mode != CLOCK:
            most = self._page_strokes * (1 if by_pen > PAUSE_SECONDS else 2)
            if len(sheet.traces) >= most:
                return "full"
        return "limit" if is_full(sheet) else None


def drawing_times(sheet: Sheet, samples: Samples) -> list[float]:
    origin = sheet.origin
    return [round((t - origin) * 1e6) / 1e6 for t in samples.t]


def is_full(sheet: Sheet) -> bool:
    return len(sheet.traces) >= MAX_STROKES or sheet.points >= MAX_DRAWING_POINTS


def _break_in_stroke(sheet: Sheet, samples: Samples) -> str | None:
    if _turns_page(sheet, samples) or samples.timing != sheet.timing:
        return "lost pen-up"
    return "limit" if len(sheet.traces[-1].x) >= MAX_STROKE_POINTS else None


def _is_elsewhere(sheet: Sheet, samples: Samples) -> bool:
    return _turns_page(sheet, samples) or _is_far_off(sheet, samples)


def _turns_page(sheet: Sheet, samples: Samples) -> bool:
    return samples.page != sheet.page and None not in (samples.page, sheet.page)


def _is_far_off(sheet: Sheet, samples: Samples) -> bool:
    latest = sheet.traces[-1]
    if samples.page or not latest:
        return False
    return dist((latest.x[0], latest.y[0]), (samples.x[0], samples.y[0])) > ANOTHER_SHEET_MM


def _clock_restarted(sheet: Sheet, samples: Samples) -> bool:
    return samples.timing != sheet.timing or samples.t[0] - sheet.origin < sheet.last_t - CLOCK_SLIP_SECONDS
