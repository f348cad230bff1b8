"""Emulated pens within reach of the stand-in BlueZ."""

import asyncio
import socket
from collections.abc import Mapping, Sequence

from dbus_fast import DBusError, Message, Variant

from tenpast_drivers.emulated.bluez import ADAPTER, BlueZ, device_path
from tenpast_drivers.emulated.neo import NeoPen
from tenpast_drivers.emulated.pen import EmulatedPen, Firmware
from tenpast_drivers.emulated.ports import DescriptorPen
from tenpast_drivers.emulated.wacom import Slate
from tenpast_protocols.errors import PenError
from tenpast_protocols.pens import wacom
from tenpast_protocols.pens.neo.wire import GATT_SETS

NOTIFICATION_BYTES = 182


class CallingPen(DescriptorPen):
    """An Anoto pen that calls the host's serial service."""

    def __init__(
        self, firmware: Firmware, bluez: BlueZ, address: str, service: str = "anotostreaming"
    ) -> None:
        super().__init__(firmware)
        self._bluez, self._address, self._service = bluez, address, service
        self.source = f"anoto:{address}"

    async def switch_on(self) -> None:
        while self._service not in self._bluez.profiles:
            await asyncio.sleep(0.01)
        pen_end, host_end = socket.socketpair()
        with pen_end, host_end:
            if not await self._bluez.connect_profile(
                self._service, device_path(self._address), host_end.fileno()
            ):
                raise PenError("the host refused the call")
            self._plug(pen_end.detach())
        await self.send(self.firmware.connect())


class _GattPen(EmulatedPen):
    def __init__(
        self, firmware: Firmware, bluez: BlueZ, service: str, characteristics: Sequence[str]
    ) -> None:
        """The first characteristic is written to, and the rest notify."""
        super().__init__(firmware)
        self._bluez, self._service, self._characteristics = bluez, service, characteristics
        self._path = ""
        self._connected = False
        self._notifying: set[str] = set()
        self._replies: set[asyncio.Task[None]] = set()

    def _appear(self, address: str, name: str, uuids: list[str], maker: Mapping[int, bytes]) -> None:
        bluez, path = self._bluez, device_path(address)
        if path != self._path:
            if self._path:
                bluez.remove(self._path)
            self._path, service = path, f"{path}/service0010"
            about = {"Address": address, "Name": name, "Alias": name, "Adapter": ADAPTER, "UUIDs": uuids}
            state = {"Connected": False, "Paired": False, "ServicesResolved": False}
            data = {company: Variant("ay", value) for company, value in maker.items()}
            bluez.add(path, "Device1", **about, **state, ManufacturerData=data)
            bluez.add(service, "GattService1", UUID=self._service, Device=path, Primary=True)
            bluez.methods[path] = self._obey
            for index, uuid in enumerate(self._characteristics):
                own, flags = self._characteristic(index), ["notify" if index else "write"]
                bluez.add(
                    own, "GattCharacteristic1", UUID=uuid, Service=service, Flags=flags, Value=b"", MTU=185
                )
                bluez.methods[own] = self._obey
        bluez.advertising.add(path)

    def hang_up(self) -> None:
        self._bluez.advertising.discard(self._path)
        self._notifying.clear()
        self.firmware.disconnect()
        for reply in self._replies:
            reply.cancel()
        if self._connected:
            self._connected = False
            self._bluez.change(self._path, ServicesResolved=False, Connected=False)

    def _characteristic(self, index: int) -> str:
        return f"{self._path}/service0010/char{0x11 + 2 * index:04x}"

    def _obey(self, call: Message) -> None:
        if call.member == "Connect" and self._path in self._bluez.advertising:
            self._bluez.advertising.remove(self._path)
            self._connected = True
            self._bluez.change(self._path, Connected=True)
            self._bluez.change(self._path, ServicesResolved=True)
        elif not self._connected:
            if call.member != "Disconnect":
                raise DBusError("org.bluez.Error.Failed", "Not connected")
        elif call.member == "Disconnect":
            self.hang_up()
            self._bluez.advertising.add(self._path)
        elif call.member == "StartNotify":
            self._notifying.add(str(call.path))
        elif call.member == "WriteValue":
            reply = asyncio.create_task(self.send(self.firmware.hear(bytes(call.body[0]))))
            self._replies.add(reply)
            reply.add_done_callback(self._replies.discard)

    async def _deliver(self, piece: bytes) -> None:
        path = self._characteristic(self._channel(piece))
        for at in range(0, len(piece), NOTIFICATION_BYTES):
            if path in self._notifying:
                await self._bluez.change(path, Value=piece[at : at + NOTIFICATION_BYTES])
                await asyncio.sleep(0)

    def _channel(self, piece: bytes) -> int:
        return 1


class BleNeo(_GattPen):
    """Its radio address changes each time that it is switched on."""

    def __init__(self, firmware: NeoPen, bluez: BlueZ, *, gatt_set: int = 0, anonymous: bool = False) -> None:
        """An `anonymous` pen advertises nothing but the name "Smart Pen"."""
        service, characteristics = list(GATT_SETS.items())[gatt_set]
        super().__init__(firmware, bluez, service, characteristics)
        self._stable, self._anonymous, self._starts = firmware.address, anonymous, 0
        self.source = f"neo:{firmware.address}"

    async def switch_on(self) -> None:
        self._starts += 1
        address = f"C0:{self._starts.to_bytes(2).hex(':').upper()}:{self._stable[9:]}"
        stable = bytes.fromhex(self._stable.replace(":", ""))
        if self._anonymous:
            self._appear(address, "Smart Pen", [], {})
        else:
            self._appear(
                address, "Neosmartpen_A1", [self._service], {int.from_bytes(stable[:2], "little"): stable[2:]}
            )


class BleSlate(_GattPen):
    def __init__(self, firmware: Slate, bluez: BlueZ, address: str) -> None:
        service = "6e400001-b5a3-f393-e0a9-e50e24dcca9e"
        super().__init__(firmware, bluez, service, (wacom.COMMANDS, wacom.REPLIES, wacom.LIVE))
        self._slate, self._address, self.source = firmware, address, f"wacom:{address}"

    async def switch_on(self) -> None:
        self._appear(
            self._address, "Bamboo Slate", [], {wacom.COMPANY_IDS[0]: bytes(7 if self._slate.host_id else 4)}
        )

    def _channel(self, piece: bytes) -> int:
        return 2 if piece[0] in (wacom.SAMPLES, wacom.IN_RANGE) else 1
