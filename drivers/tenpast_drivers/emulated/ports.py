"""Emulated pens behind a path that a driver can open."""

import asyncio
import fcntl
import os
import tty
from pathlib import Path

from tenpast_drivers.emulated.pen import EmulatedPen, Firmware


class DescriptorPen(EmulatedPen):
    def __init__(self, firmware: Firmware) -> None:
        super().__init__(firmware)
        self._descriptors: list[int] = []
        """The first is written to."""

    def _plug(self, *descriptors: int) -> None:
        self._descriptors = list(descriptors)
        os.set_blocking(descriptors[0], False)

    def hang_up(self) -> None:
        while self._descriptors:
            os.close(self._descriptors.pop())

    async def _deliver(self, piece: bytes) -> None:
        while piece and self._descriptors:
            try:
                piece = piece[os.write(self._descriptors[0], piece) :]
            except BlockingIOError:
                await asyncio.sleep(0.001)


class SerialPen(DescriptorPen):
    """On a pseudo-terminal, which `path` links to."""

    def __init__(self, firmware: Firmware, path: Path) -> None:
        super().__init__(firmware)
        self.path, self.source = path, f"anoto:{path}"

    async def switch_on(self) -> None:
        pen_end, host_end = os.openpty()
        tty.setraw(host_end)
        self._plug(pen_end, host_end)
        self.path.symlink_to(os.ttyname(host_end))

    def hang_up(self) -> None:
        self.path.unlink(missing_ok=True)
        super().hang_up()


class HidPen(DescriptorPen):
    """On a named pipe in packet mode, which like hidraw gives one report to each read."""

    def __init__(self, firmware: Firmware, path: Path) -> None:
        super().__init__(firmware)
        self.path, self.source = path, f"adp301:{path}"

    async def switch_on(self) -> None:
        os.mkfifo(self.path, 0o600)
        pipe = os.open(self.path, os.O_RDWR)
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_DIRECT)
        self._plug(pipe)

    def hang_up(self) -> None:
        self.path.unlink(missing_ok=True)
        super().hang_up()
