"""Fits strokes from a pen's memory into the drawings that they belong to."""

import time
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tenpast.service.notebook import Notebook
from tenpast.service.scribe import Scribe, drawing_times, is_full
from tenpast_protocols.journal.records import Anchor, Began, Bytes, Ended, Ink, Lost, Up
from tenpast_protocols.journal.sheet import Trace
from tenpast_protocols.pens.events import Samples, Stored, StoredStroke

SLACK_SECONDS = 2.0
"""Live dots whose pen-down was lost have estimated times."""


@dataclass(eq=False)
class _Event:
    """A stroke in the pen's history, with times on the pen's clock."""

    start: float
    end: float
    page: str | None


@dataclass(eq=False)
class _Seen(_Event):
    notebook: Notebook
    index: int
    trace: Trace
    claimed: bool = False


@dataclass(eq=False)
class _Missed(_Event):
    stroke: StoredStroke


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
        self._changed: dict[Notebook, None] = {}
        self._strays: list[tuple[Path, list[_Event]]] = []

    def amend(self, notebooks: list[Notebook], boundaries: list[float]) -> list[Notebook]:
        """Write what belongs to these drawings, or is being drawn now. Returns the notebooks that changed.

        `boundaries` are the Unix times at which tests began and ended, with or without the pen listening.
        """
        own = [each for each in notebooks if self._is_this_pens(each)]
        seen = sorted((stroke for each in own for stroke in _strokes_in(each)), key=lambda each: each.start)
        starts = [each.start for each in seen]
        history: list[_Event] = [*seen]
        for stroke in self._stored.strokes:
            start, end = stroke.samples.t[0], stroke.samples.t[-1]
            near = seen[bisect(starts, start - SLACK_SECONDS) : bisect(starts, end + SLACK_SECONDS)]
            if not self._make_whole(stroke, near):
                history.append(_Missed(start, end, stroke.samples.page, stroke))

        to_pen_time = self._now + self._stored.clock_offset - time.time()
        cuts = [each.sheet.origin + each.sheet.cut_t for each in own if each.sheet.cut_t is not None]
        cuts = sorted(cuts + [at + to_pen_time for at in boundaries])
        runs = list(_runs(history, cuts, self._scribe.absence))
        for run in runs:
            home = next((each.notebook for each in run if isinstance(each, _Seen)), None)
            idle = self._now + self._stored.clock_offset - run[-1].end
            if home:
                self._place(run, home)
            elif run is runs[-1] and -SLACK_SECONDS < idle < self._scribe.absence:
                self._place(run, self._begin(self._new_path(), run[0].start, live=True))
            else:
                self._strays.append((self._new_path(), run))
        return self._take_changed()

    def strays(self) -> Iterator[Notebook]:
        """Then write the earlier drawings that match none. There can be hundreds, so they come one by one."""
        for path, run in self._strays:
            self._place(run, self._begin(path, run[0].start, live=False))
            yield from self._take_changed()

    def _is_this_pens(self, notebook: Notebook) -> bool:
        theirs, ours = notebook.sheet.device, self._scribe.device
        return bool(notebook.sheet.timing == "pen" and theirs and ours and theirs.id == ours.id)

    def _make_whole(self, stroke: StoredStroke, near: list[_Seen]) -> bool:
        """If any of a stroke was seen live, complete it in its place. Returns whether it was."""
        pieces = [each for each in near if not each.claimed and _is_piece_of(stroke.samples, each)]
        for piece in pieces:
            piece.claimed = True
        if pieces and len(pieces[0].trace) < len(stroke.samples.x):
            first, *rest = pieces
            self._write(first.notebook, first.index, stroke)
            for piece in rest:  # emptied, not removed, so that no stroke changes its number
                notebook = self._touch(piece.notebook)
                notebook.write(Ink(notebook.sheet.id, piece.index, 0, self._now, None, [], [], [], [], True))
                notebook.write(Up(notebook.sheet.id, piece.index, 0))
        return bool(pieces)

    def _place(self, run: list[_Event], home: Notebook) -> None:
        for each in run:
            if isinstance(each, _Seen):
                home = each.notebook
            elif isinstance(each, _Missed):
                if is_full(home.sheet):
                    home = self._begin(self._new_path(), each.start, live=False)
                self._write(home, len(home.sheet.traces), each.stroke)

    def _begin(self, path: Path, start: float, live: bool) -> Notebook:
        notebook = self._touch(Notebook(path))
        drawing = notebook.sheet.id
        began = time.time() - self._now + self._host_time(start)
        notebook.write(Began(drawing, began, self._scribe.mode_for(None), live))
        notebook.write(Anchor(drawing, start, "pen"))
        if live:
            self._scribe.end("page", self._now)
            self._scribe.notebook = notebook
        else:
            notebook.write(Ended(drawing, self._now, "recovered"))
        return notebook

    def _write(self, notebook: Notebook, index: int, stroke: StoredStroke) -> None:
        sheet, samples = self._touch(notebook).sheet, stroke.samples
        times, at = drawing_times(sheet, samples), self._host_time(samples.t[-1])
        held = sheet.traces[index] if index < len(sheet.traces) else None
        # A stroke that was merely cut short only grows, as it would have live.
        offset = len(held) if held and held.t.tolist() == times[: len(held)] else 0
        x, y, t, p = (channel[offset:] for channel in (samples.x, samples.y, times, samples.p))
        notebook.write(Bytes(self._now, stroke.raw))
        notebook.write(Ink(sheet.id, index, offset, at, samples.page, x, y, t, p, recovered=True))
        if stroke.lost:
            notebook.write(Lost(sheet.id, index, len(times), "garbage", stroke.lost))
        notebook.write(Up(sheet.id, index, len(times)))

    def _host_time(self, pen_time: float) -> float:
        return min(self._now, pen_time - self._stored.clock_offset)

    def _touch(self, notebook: Notebook) -> Notebook:
        self._scribe.introduce(notebook, self._now)
        self._changed[notebook] = None
        return notebook

    def _take_changed(self) -> list[Notebook]:
        changed, self._changed = list(self._changed), {}
        return changed


def _strokes_in(notebook: Notebook) -> Iterator[_Seen]:
    for index, trace in enumerate(notebook.sheet.traces):
        if trace:
            start, end = trace.origin + trace.t[0], trace.origin + trace.t[-1]
            yield _Seen(start, end, notebook.sheet.page, notebook, index, trace)


def _is_piece_of(whole: Samples, seen: _Seen) -> bool:
    """Either they begin together, or the seen one follows a gap and lies wholly on the other."""
    if abs(seen.start - whole.t[0]) < 1e-4:
        return True
    if seen.page != whole.page or not seen.notebook.sheet.has_gap(seen.index, 0):
        return False
    return set(zip(whole.x, whole.y, strict=True)) >= set(zip(seen.trace.x, seen.trace.y, strict=True))


def _runs(history: list[_Event], cuts: list[float], absence: float) -> Iterator[list[_Event]]:
    """Divide the history as live ink would have been: at new pages, long absences and the examiner's cuts."""
    run: list[_Event] = []
    for stroke in sorted(history, key=lambda each: each.start):
        if run and (
            stroke.page != run[-1].page
            or stroke.start - run[-1].end > absence
            or bisect(cuts, stroke.start) != bisect(cuts, run[-1].start)
        ):
            yield run
            run = []
        run.append(stroke)
    if run:
        yield run
