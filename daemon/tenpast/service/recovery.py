"""Fits strokes from a pen's memory into the drawings that they belong to."""

import time
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tenpast.service.notebook import Notebook
from tenpast.service.scribe import Scribe, drawing_times, is_full
from tenpast_protocols.journal.records import Anchor, Began, Bytes, Ended, Ink, Lost, Up
from tenpast_protocols.journal.sheet import Trace
from tenpast_protocols.pens.events import Stored, StoredStroke

JOURNALS_SEARCHED = 1000
GUESSED_TIME_SLACK = 2.0
"""Live dots whose pen-down was lost have estimated times."""


@dataclass(eq=False)
class _Seen:
    """A stroke that is already in a drawing."""

    notebook: Notebook
    index: int
    trace: Trace
    start: float
    end: float
    page: str | None
    claimed: bool = False


@dataclass(eq=False)
class _Missed:
    stroke: StoredStroke
    start: float
    end: float
    page: str | None


def read_back(paths: Iterable[Path], stored: Stored, absence: float) -> list[Notebook]:
    """Open journals, newest first, until they are older than anything stored could belong to."""
    earliest = min(stroke.samples.t[0] for stroke in stored.strokes)
    notebooks = []
    for path in paths:
        notebooks.append(notebook := Notebook.reopen(path))
        sheet = notebook.sheet
        if sheet.live and sheet.timing == "pen" and sheet.origin + sheet.last_t < earliest - absence:
            break
    return notebooks


class Recovery:
    def __init__(self, scribe: Scribe, stored: Stored, now: float, new_path: Callable[[], Path]) -> None:
        self._scribe, self._stored, self._now, self._new_path = scribe, stored, now, new_path
        self._amended: dict[Notebook, None] = {}

    def amend(self, notebooks: list[Notebook]) -> list[Notebook]:
        """Write what is new into these notebooks or fresh ones, and return those that changed."""
        seen = sorted(self._seen(notebooks), key=lambda each: each.start)
        starts = [each.start for each in seen]
        missed = []
        for stroke in self._stored.strokes:
            start, end = stroke.samples.t[0], stroke.samples.t[-1]
            near = seen[
                bisect_left(starts, start - GUESSED_TIME_SLACK) : bisect_right(
                    starts, end + GUESSED_TIME_SLACK
                )
            ]
            if not self._complete(stroke, near):
                missed.append(_Missed(stroke, start, end, stroke.samples.page))
        runs = list(_runs([*seen, *missed], self._scribe.absence))
        for run in runs:
            self._place(run, is_latest=run is runs[-1])
        return list(self._amended)

    def _seen(self, notebooks: list[Notebook]) -> Iterator[_Seen]:
        pen = self._scribe.device
        for notebook in notebooks:
            sheet = notebook.sheet
            if sheet.timing == "pen" and sheet.device and pen and sheet.device.id == pen.id:
                for index, trace in enumerate(sheet.traces):
                    if trace:
                        span = (trace.origin + trace.t[0], trace.origin + trace.t[-1])
                        yield _Seen(notebook, index, trace, *span, sheet.page)

    def _complete(self, stroke: StoredStroke, near: list[_Seen]) -> bool:
        """If any of a stroke was seen live, make that whole in its place. Returns whether it was."""
        samples = stroke.samples
        points = set(zip(samples.x, samples.y, strict=True))
        pieces = [
            piece
            for piece in near
            if not piece.claimed
            and (abs(piece.start - samples.t[0]) < 1e-4 or _is_fragment(piece, points, samples.page))
        ]
        for piece in pieces:
            piece.claimed = True
        if pieces and len(pieces[0].trace) < len(samples.x):
            first, *rest = pieces
            self._write(first.notebook, first.index, stroke)
            for piece in rest:  # emptied, not removed, so that no stroke changes its number
                notebook = self._touch(piece.notebook)
                notebook.write(Ink(notebook.sheet.id, piece.index, 0, self._now, None, [], [], [], [], True))
                notebook.write(Up(notebook.sheet.id, piece.index, 0))
        return bool(pieces)

    def _place(self, run: list[_Seen | _Missed], is_latest: bool) -> None:
        home = next((each.notebook for each in run if isinstance(each, _Seen)), None)
        since = self._now + self._stored.clock_offset - run[-1].end
        still_drawing = is_latest and -GUESSED_TIME_SLACK < since < self._scribe.absence
        for each in run:
            if isinstance(each, _Seen):
                home = each.notebook
                continue
            if home is None or is_full(home.sheet):
                home = self._begin(each.start, still_drawing)
            self._write(home, len(home.sheet.traces), each.stroke)

    def _begin(self, start: float, live: bool) -> Notebook:
        notebook = self._touch(Notebook(self._new_path()))
        drawing = notebook.sheet.id
        notebook.write(Began(drawing, time.time() - self._now + self._host_time(start), live=live))
        notebook.write(Anchor(drawing, start, "pen"))
        if live:
            self._scribe.end("page")
            self._scribe.notebook = notebook
        else:
            notebook.write(Ended(drawing, "recovered"))
        return notebook

    def _write(self, notebook: Notebook, index: int, stroke: StoredStroke) -> None:
        sheet, samples = self._touch(notebook).sheet, stroke.samples
        channels = (samples.x, samples.y, drawing_times(sheet, samples), samples.p)
        held = sheet.traces[index] if index < len(sheet.traces) else None
        # A stroke that was merely cut short only grows, as it would have live.
        offset = len(held) if held and held.t.tolist() == channels[2][: len(held)] else 0
        x, y, t, p = (channel[offset:] for channel in channels)
        notebook.write(Bytes(self._now, stroke.raw))
        notebook.write(
            Ink(sheet.id, index, offset, self._host_time(samples.t[-1]), samples.page, x, y, t, p, True)
        )
        if stroke.lost:
            notebook.write(Lost(sheet.id, index, len(samples.x), "garbage", stroke.lost))
        notebook.write(Up(sheet.id, index, len(samples.x)))

    def _host_time(self, pen_time: float) -> float:
        return min(self._now, pen_time - self._stored.clock_offset)

    def _touch(self, notebook: Notebook) -> Notebook:
        self._scribe.introduce(notebook, self._now)
        self._amended[notebook] = None
        return notebook


def _is_fragment(piece: _Seen, points: set[tuple[float, float]], page: str | None) -> bool:
    """Does the piece lie wholly on this stroke, with ink missing before it?"""
    after_gap = piece.notebook.sheet.has_gap(piece.index, 0)
    return (
        after_gap
        and piece.page in (page, None)
        and points >= set(zip(piece.trace.x, piece.trace.y, strict=True))
    )


def _runs(strokes: list[_Seen | _Missed], absence: float) -> Iterator[list[_Seen | _Missed]]:
    """Cut the pen's history where live ink would have been cut: at each new page and long absence."""
    run: list[_Seen | _Missed] = []
    for stroke in sorted(strokes, key=lambda each: each.start):
        if run and (stroke.page != run[-1].page or stroke.start - run[-1].end > absence):
            yield run
            run = []
        run.append(stroke)
    if run:
        yield run
