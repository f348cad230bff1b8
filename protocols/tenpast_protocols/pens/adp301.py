"""The Anoto ADP-301, a Bluetooth HID device. Each call to `feed` brings one report."""

from struct import Struct

from tenpast_protocols.errors import PenError
from tenpast_protocols.pens.anoto import MM_PER_EIGHTH
from tenpast_protocols.pens.events import Device, Raw
from tenpast_protocols.pens.protocol import PenProtocol

VENDOR = 0x1E61
SAMPLE, STATE = b"\x01", b"\x0c"
UP, DOWN, LEAVING = b"\x00", b"\x01", b"\x02"
SAMPLE_REPORT = Struct("<cII3xB")  # report id, x and y in eighths, force


class Adp301Protocol(PenProtocol):
    def start(self, now: float) -> None:
        self._emit(Device("Anoto ADP-301"))

    def feed(self, data: bytes, now: float) -> None:
        self._emit(Raw(data))
        report = data.removeprefix(b"\xa1")  # some kernels leave the HID transport header on
        kind, state = report[:1], report[1:2]
        if kind == SAMPLE and len(report) < SAMPLE_REPORT.size:
            self._lose("garbage")
        elif kind == SAMPLE:
            _, x, y, force = SAMPLE_REPORT.unpack_from(report)
            self._sample((x * MM_PER_EIGHTH, y * MM_PER_EIGHTH), now, (255 - force) / 255, "arrival")
        elif kind == STATE and state == LEAVING:
            raise PenError("the pen is switching off")
        elif kind == STATE and state in (UP, DOWN):
            self._lift("lost pen-up" if state == DOWN else None)
