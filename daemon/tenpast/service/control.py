"""The control socket: one request, one reply."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from difflib import get_close_matches
from itertools import islice
from typing import NoReturn

import msgspec
import zmq.asyncio

from tenpast.casebook import unattended
from tenpast.casebook.casebook import Casebook
from tenpast.casebook.entries import BeginTest, Command, Erase, Note, Transcript
from tenpast.casebook.results import summary
from tenpast.service import queries, teaching
from tenpast.service.gate import Gate
from tenpast.service.keyring import OPERATOR, Grant
from tenpast.service.kiosk import KioskInk, KioskStart
from tenpast.service.session import Session
from tenpast.service.ward import Ward
from tenpast_drivers.driver import steady_time
from tenpast_protocols import bus
from tenpast_protocols.errors import BusError, TenpastError

log = logging.getLogger(__name__)

_ENVELOPE = {"v", "id", "command"}
_MOST_SLIPS = 16
"""So that a request of many thousand fields holds up no pen."""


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


Request = (
    Status
    | Snapshot
    | EndDrawing
    | ReloadKeys
    | queries.Query
    | Command
    | KioskStart
    | KioskInk
    | teaching.Request
)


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
            return reply | await self._obey(_parsed(fields), grant)
        except (TenpastError, msgspec.ValidationError) as error:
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
            case _ if not grant.control and not isinstance(request, queries.Query):
                raise BusError("this key is read-only")
            case ReloadKeys():
                await self._reload_keys()
                return {}
            case Erase() if grant is not OPERATOR:
                raise BusError("only the daemon's own machine may erase")
            case Erase() | Note() | Transcript() if request.pen not in pens and self._was_served(
                request.pen, grant
            ):
                unattended.obey(request, Casebook(self._ward.data_dir, request.pen))
                return {}
        if request.pen not in pens:
            raise BusError("there is no such pen")
        session = self._ward.sessions[request.pen]
        match request:
            case queries.Tests() | queries.Result() | queries.View():
                return await queries.answer(request, session.clerk, session.status()["drawing"])
            case teaching.Teach() | teaching.Taught() | teaching.Forget():
                if grant.pens is not None:
                    raise BusError("examples bear on every pen, and this key is limited to some")
                return await self._ward.teach(request)
            case EndDrawing():
                session.end_drawing(request.drawing)
                return {}
            case KioskStart() | KioskInk():
                return await _serve_kiosk(request, session)
        return await session.obey(request)

    def _was_served(self, pen: str, grant: Grant) -> bool:
        """A pen that has been retired, or has not called since the restart, still has its tests."""
        is_name = grant.covers(pen) and bus.NAME.fullmatch(pen)
        return bool(is_name and (self._ward.data_dir / "tests" / pen).is_dir())


def _parsed(fields: bus.Message) -> Request:
    """An unknown field is ignored, unless it looks like a slip for one that would then take its default."""
    request: Request = msgspec.convert(fields, Request)
    known = set(request.__struct_fields__)
    for name in islice(fields.keys() - known - _ENVELOPE, _MOST_SLIPS):
        if meant := get_close_matches(str(name)[:32].lower(), known - fields.keys(), cutoff=0.7):
            raise BusError(f"{fields['command']} takes no {str(name)[:32]!r}; did you mean `{meant[0]}`?")
    return request


async def _serve_kiosk(request: KioskStart | KioskInk, session: Session) -> bus.Message:
    if session.kiosk is None:
        raise BusError(f"pen {session.name} is not a kiosk")
    if isinstance(request, KioskInk):
        if not session.kiosk.take(request, steady_time()):
            return {"busy": True}
        test = session.clerk.open
        return (
            {"open": True, "condition": test.condition}
            if test and test.id == request.test
            else {"open": False}
        )
    test = session.clerk.open
    if test and session.kiosk.claims(test, request):
        return summary(test)
    reply = await session.obey(BeginTest(test=request.test))
    session.kiosk.claimed = request.test, request.test
    return reply
