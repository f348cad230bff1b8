"""The three Anoto dialects."""

from tenpast_drivers.emulated.pen import Firmware, Sample
from tenpast_protocols.pens import adp301
from tenpast_protocols.pens.anoto import MM_PER_EIGHTH
from tenpast_protocols.pens.anoto_frames import (
    A_SAMPLE,
    A_UP,
    B_SAMPLE,
    B_START,
    B_UP,
    HEADER,
    PAYLOADS,
)

SHEET_PITCH_EIGHTHS = 2**16
"""Where there is no page address, each page lies this far along the global pattern."""


def frame(kind: int, *fields: int) -> bytes:
    return HEADER.pack(kind, PAYLOADS[kind].size) + PAYLOADS[kind].pack(*fields)


def _eighths(mm: float, page: int = 0) -> int:
    return round(mm / MM_PER_EIGHTH) + page * SHEET_PITCH_EIGHTHS


class DialectA(Firmware):
    def touch(self, sample: Sample) -> list[bytes]:
        x, y = _eighths(sample[0], self.page), _eighths(sample[1])
        return [frame(A_SAMPLE, x >> 3, y >> 3, (x & 7) << 5, (y & 7) << 5, round(63 * (1 - sample[3])))]

    def lift(self) -> list[bytes]:
        return [frame(A_UP)]


class DialectB(Firmware):
    def __init__(self, pen_id: int = 1) -> None:
        super().__init__()
        self._pen_id, self._clock = pen_id, 0

    def connect(self) -> list[bytes]:
        return [frame(B_START, 2, self._clock, self._pen_id)]

    def touch(self, sample: Sample) -> list[bytes]:
        x, y, t, p = sample
        self._clock = round(1000 * t)
        return [frame(B_SAMPLE, self._clock, self.page, _eighths(x), _eighths(y), round(255 * (1 - p)))]

    def lift(self) -> list[bytes]:
        return [frame(B_UP)]


class Adp301(Firmware):
    whole_packets = True

    def touch(self, sample: Sample) -> list[bytes]:
        x, y, _, p = sample
        report = adp301.SAMPLE_REPORT.pack(
            adp301.SAMPLE, _eighths(x, self.page), _eighths(y), round(255 * (1 - p))
        )
        return [report] if self.is_down else [adp301.STATE + adp301.DOWN, report]

    def lift(self) -> list[bytes]:
        return [adp301.STATE + adp301.UP]
