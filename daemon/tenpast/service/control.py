"""The control socket: one request, one reply."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import NoReturn

import msgspec
import zmq.asyncio

from tenpast.service.gate import Gate
from tenpast.service.keyring import OPERATOR, Grant
from tenpast.service.ward import Ward
from tenpast_protocols import bus
from tenpast_protocols.errors import BusError

log = logging.getLogger(__name__)


class _Request(msgspec.Struct, tag_field="command"):
    pass


class Status(_Request, tag="status"):
    pass


class Snapshot(_Request, tag="snapshot"):
    pen: str | None = None


class EndDrawing(_Request, tag="end_drawing"):
    pen: str
    drawing: str
    """Naming the drawing makes the request safe to repeat."""


class ReloadKeys(_Request, tag="reload_keys"):
    pass


Request = Status | Snapshot | EndDrawing | ReloadKeys


class Control:
    def __init__(self, ward: Ward, gate: Gate, reload_keys: Callable[[], Awaitable[None]]) -> None:
        self._ward, self._gate, self._reload_keys = ward, gate, reload_keys

    async def serve(self, socket: zmq.asyncio.Socket, guarded: bool) -> NoReturn:
        while True:
            *envelope, body = await socket.recv_multipart(copy=False)
            grant = self._gate.grant_of(body) if guarded else OPERATOR
            if grant:
                await socket.send_multipart([*envelope, bus.pack(await self._reply(body.bytes, grant))])
            await asyncio.sleep(0)  # pens come before the next request

    async def _reply(self, frame: bytes, grant: Grant) -> bus.Message:
        reply: bus.Message = {"v": bus.VERSION, "run": self._ward.publisher.run}
        try:
            fields = bus.unpack(frame)
            if isinstance(fields.get("id"), int | str):
                reply["id"] = fields["id"]
            return reply | await self._obey(msgspec.convert(fields, Request), grant)
        except (BusError, msgspec.ValidationError) as error:
            return reply | {"error": str(error)}
        except Exception as error:
            log.error("a control request failed with %s", type(error).__name__)
            return reply | {"error": "the daemon could not carry that out"}

    async def _obey(self, request: Request, grant: Grant) -> bus.Message:
        # A forbidden pen is treated just like an absent one, so that the reply tells nothing.
        pens = [name for name in self._ward.sessions if grant.covers(name)]
        match request:
            case Status():
                return self._ward.status(pens)
            case Snapshot():
                return self._ward.snapshot(name for name in pens if request.pen in (None, name))
            case _ if not grant.control:
                raise BusError("this key is read-only")
            case EndDrawing() if request.pen not in pens:
                raise BusError("there is no such pen")
            case EndDrawing():
                self._ward.sessions[request.pen].end_drawing(request.drawing)
            case ReloadKeys():
                await self._reload_keys()
        return {}
