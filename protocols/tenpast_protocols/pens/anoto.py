"""Anoto streaming pens on a serial link: dialect A (Nokia SU-1B) and B (io2, ADP-201)."""

import re
from collections import deque

from tenpast_protocols.pens.anoto_frames import A_SAMPLE, A_UP, B_SAMPLE, B_UP, HEADER, PAYLOADS, Framer
from tenpast_protocols.pens.events import Device, Raw
from tenpast_protocols.pens.protocol import PenProtocol, Point

MM_PER_EIGHTH = 0.3 / 8
MAX_CLOCK_MS = 2**48
HOLD_SECONDS = 0.03
"""How long a dialect A pen-up, or a frame found amid garbage, waits to see what follows."""
SHORT_SILENCE, LONG_SILENCE = 0.05, 0.5
_B_SIZE = PAYLOADS[B_SAMPLE].size
_TIMED_SAMPLES = re.compile(b"(?:%b.{%d})+" % (re.escape(HEADER.pack(B_SAMPLE, _B_SIZE)), _B_SIZE), re.DOTALL)


class AnotoProtocol(PenProtocol):
    def __init__(self) -> None:
        super().__init__()
        self._framer = Framer()
        self._held_up_until: float | None = None
        self._last_time = 0.0
        self._page = -1, ""
        self._periods: deque[float] = deque(maxlen=4)

    def start(self, now: float) -> None:
        self._emit(Device("Anoto streaming pen"))

    def feed(self, data: bytes, now: float) -> None:
        self._events.append(Raw(data))
        self._decode(data, now)
        self.deadline = self._held_up_until or (now + HOLD_SECONDS if self._framer.undecided else None)

    def can_wait(self, data: bytes) -> bool:
        return self.deadline is None and _TIMED_SAMPLES.fullmatch(data) is not None

    def expire(self, now: float) -> None:
        self._decode(b"", now)
        self._release_up()
        self.deadline = None

    stop = expire

    def _decode(self, data: bytes, now: float) -> None:
        for frame in self._framer.feed(data, silent=not data):
            if frame is None:
                self._lose("garbage")
            else:
                self._handle(*frame, now)

    def _handle(self, kind: int, fields: tuple[int, ...], now: float) -> None:
        if kind == B_SAMPLE:
            clock, page, x, y, force = fields
            if clock >= MAX_CLOCK_MS:
                self._lose("garbage")
                return
            point = (x * MM_PER_EIGHTH, y * MM_PER_EIGHTH)
            self._check_pace(point, clock / 1000, steady=True)
            if page != self._page[0]:
                self._page = page, f"{page:016x}"
            self._sample(point, clock / 1000, (255 - force) / 255, "pen", self._page[1])
        elif kind == A_SAMPLE:
            x, y, x_eighths, y_eighths, force = fields
            point = ((x * 8 + (x_eighths >> 5)) * MM_PER_EIGHTH, (y * 8 + (y_eighths >> 5)) * MM_PER_EIGHTH)
            # Bluetooth delivers in bursts, so promptness alone doesn't show that a pen-up was false.
            if self._continues(point):
                self._held_up_until = None
            self._release_up()
            self._check_pace(point, now, steady=False)
            self._sample(point, now, max(0, 63 - force) / 63, "arrival")
        elif kind == A_UP:
            self._held_up_until = self._held_up_until or now + HOLD_SECONDS
        elif kind == B_UP:
            self._lift()
        else:
            self._lift("lost pen-up")
            self._emit(Device("Anoto streaming pen", id=f"{fields[2]:016x}"))

    def _release_up(self) -> None:
        if self._held_up_until is not None:
            self._held_up_until = None
            self._lift()

    def _check_pace(self, point: Point, time: float, steady: bool) -> None:
        """Frames are not numbered, so only a break in the stroke's own rhythm shows that some are missing."""
        period, self._last_time = time - self._last_time, time
        if self._last is None:
            self._periods.clear()
            return
        if period > SHORT_SILENCE and self._periods and period > 4 * max(self._periods):
            if period > LONG_SILENCE and not self._continues(point):
                self._lift("lost pen-up")
            elif steady and min(self._periods) > 0:
                self._lose("lost samples")
        else:
            self._periods.append(period)
