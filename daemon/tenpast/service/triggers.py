"""Decides when a pen has made a gesture that the configuration ties to a command."""

import asyncio
from collections.abc import Callable, Mapping

import numpy as np

from tenpast.recognizer import Recognizer
from tenpast.service.faults import Faults
from tenpast.service.roles import Action
from tenpast.service.scribe import PAUSE_SECONDS
from tenpast_protocols.journal.records import Ended, Ink, Lost, Record, Up
from tenpast_protocols.journal.sheet import Sheet
from tenpast_protocols.setup import CLOCK
from tenpast_protocols.symbols import Symbol

MAX_STROKES = 16
SMALLEST = {"mm": 4, "px": 15}
"""A mode is blind to scale, and could take the jitter of a tap for a gesture."""


class Triggers:
    """A gesture is all the ink between two pauses, so its first stroke is never taken for another.

    Labels play no part: they are given again after corrections and restarts, and commands must not be.
    """

    def __init__(
        self,
        gestures: Mapping[str, Action],
        new_recognizer: Callable[[], Recognizer | None],
        in_test: Callable[[], bool],
        fire: Callable[[str, Action], None],
        faults: Faults,
    ) -> None:
        self._gestures, self._new_recognizer = gestures, new_recognizer
        self._in_test, self._fire, self._faults = in_test, fire, faults
        self._sheet: Sheet | None = None
        self._strokes: list[int] = []
        self._whole = True
        self._timer: asyncio.TimerHandle | None = None

    def note(self, record: Record, sheet: Sheet) -> None:
        match record:
            case Ink(recovered=False):
                self._sheet = sheet
            case Up() if sheet is self._sheet:
                self._strokes.append(record.stroke)
                self._wait()
            case Ended(reason="page"):
                self._judge()
            case Ended() if self._strokes:
                self.doubt()
            case Ink() | Lost():
                self.doubt()

    def doubt(self) -> None:
        """Ink is missing or not live, so whatever is drawn before the next pause may be half a gesture."""
        self._whole = False
        self._wait()

    def forget(self, journals: set[str]) -> None:
        """Some of their ink is being erased."""
        if self._sheet and self._sheet.id in journals:
            self._sheet = None

    def _wait(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(PAUSE_SECONDS, self._judge)

    def _judge(self) -> None:
        sheet = self._sheet
        if sheet and sheet.pen_is_down:
            return
        whole, indices, self._whole, self._strokes = self._whole, self._strokes, True, []
        if not (sheet and whole and indices):
            return
        try:
            symbol = self._read(sheet, _since_last_pause(sheet, indices))
        except Exception as error:  # its text could quote ink
            self._faults.flash("recognizer", f"a gesture could not be read ({type(error).__name__})")
            return
        if symbol and (action := self._gestures.get(symbol.kind)):
            is_sure = not symbol.doubtful and (symbol.confidence or 0) >= action.confidence
            is_patients = sheet.setup.mode == CLOCK or self._in_test()
            if is_sure and (action.in_tests or not is_patients):
                self._fire(symbol.kind, action)

    def _read(self, sheet: Sheet, indices: list[int]) -> Symbol | None:
        if len(indices) > MAX_STROKES or not (recognizer := self._new_recognizer()):
            return None
        strokes = [sheet.traces[index].to_stroke() for index in indices]
        points = np.hstack([(each.x, each.y) for each in strokes])
        if np.ptp(points, axis=1).max() < SMALLEST[sheet.units or "px"]:
            return None
        recognizer.extend(strokes)
        symbols = recognizer.finish().symbols
        return symbols[0] if len(symbols) == 1 else None


def _since_last_pause(sheet: Sheet, indices: list[int]) -> list[int]:
    """By the ink's own times. Earlier gestures that arrive in the same burst are stale."""
    for place in reversed(range(1, len(indices))):
        if sheet.traces[indices[place]].t[0] - sheet.traces[indices[place - 1]].t[-1] > PAUSE_SECONDS:
            return indices[place:]
    return indices
