"""All the pens of one daemon, and what is said of them together."""

import asyncio
import logging
import secrets
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar, cast

from msgspec.structs import replace

from tenpast.casebook.entries import BeginDrawing, BeginTest, FinishTest
from tenpast.casebook.results import summary
from tenpast.service import syncer, teaching
from tenpast.service.config import Config
from tenpast.service.modes import Modes
from tenpast.service.publisher import Publisher
from tenpast.service.roles import Action
from tenpast.service.session import Services, Session
from tenpast_protocols import bus
from tenpast_protocols.errors import FilingError, PenError, TenpastError
from tenpast_protocols.journal.records import VERSION, Opened
from tenpast_protocols.setup import CLOCK

log = logging.getLogger(__name__)

BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
PENS_IN_A_TURN = 25
T = TypeVar("T")


class Ward:
    """The `Host` that drivers see."""

    def __init__(self, config: Config, modes: Modes, publisher: Publisher) -> None:
        self.data_dir, self.publisher = config.data_dir, publisher
        self.warm = asyncio.Event()
        self.news = asyncio.Event()
        """Set when the status has changed enough to be told at once."""
        self.sessions: dict[str, Session] = {}
        threads = ThreadPoolExecutor(syncer.THREADS, "sync")
        self._services = Services(config, modes, publisher, threads, self.warm, self.news.set, self._act)
        self.teacher = teaching.Teacher(config.data_dir, modes)
        self._acting: set[asyncio.Task[None]] = set()
        self._shared: dict[Callable[[], Any], Any] = {}
        self._kinds = {spec.name: spec.kind for spec in config.pens}
        boot = BOOT_ID.read_text().strip() if BOOT_ID.exists() else publisher.run
        self._header = Opened(VERSION, "", "", version("tenpast"), modes.models[0], publisher.run, boot, 0, 0)
        for spec in config.pens:
            self.pen(spec.name)

    def pen(self, name: str) -> Session:
        if name not in self.sessions:
            if not bus.NAME.fullmatch(name):
                raise PenError(f"{name!r} won't do: {bus.NAME_RULE}")
            config, modes = self._services.config, self._services.modes
            kind = self._kinds.get(config.listed_as(name), "")
            models = " ".join(
                dict.fromkeys(modes.get(name, each).model for each in (CLOCK, config.role(name).mode))
            )
            header = replace(self._header, pen=name, driver=kind, model=models)
            self.sessions[name] = Session(header, self._services)
        return self.sessions[name]

    def shared(self, make: Callable[[], T]) -> T:
        if make not in self._shared:
            self._shared[make] = make()
        return cast(T, self._shared[make])

    def start_labelling(self) -> None:
        self.warm.set()
        self.news.set()
        for session in self.sessions.values():
            session.labeller.work()

    async def teach(self, request: teaching.Request) -> bus.Message:
        session = self.sessions[request.pen]
        reply = await self.teacher.obey(request, session.mode, session.clerk)
        if not isinstance(request, teaching.Taught):
            for each in self.sessions.values():
                if each.mode == session.mode:
                    each.reread()
        return reply

    async def tick(self) -> None:
        for number, session in enumerate(list(self.sessions.values()), 1):
            if number % PENS_IN_A_TURN == 0:
                await asyncio.sleep(0)
            try:
                session.tick()
            except Exception as error:
                session.faults.flash("internal", f"housekeeping failed with {type(error).__name__}")
        syncer.Syncer.start_all(session.syncer for session in self.sessions.values())

    def status(self, pens: Iterable[str]) -> bus.Message:
        sessions = [self.sessions[name] for name in pens]
        links = [session.connected for session in sessions]
        return {
            # One pen that is switched off doesn't make the others wait.
            "ready": self.warm.is_set() and None not in links and (any(links) or not links),
            "warm": self.warm.is_set(),
            "software": self._header.software,
            "model": self._header.model,
            "pens": {session.name: session.status() for session in sessions},
            "faults": [fault for session in sessions for fault in session.faults.to_json()],
            "topics": self._topics(sessions),
        }

    def snapshot(self, pens: Iterable[str]) -> bus.Message:
        sessions = [self.sessions[name] for name in pens]
        return {
            "pens": {each.name: each.snapshot() for each in sessions},
            "tests": {each.name: summary(each.clerk.open) for each in sessions if each.clerk.open},
            "topics": self._topics(sessions),
        }

    def publish_status(self, watched: set[str]) -> None:
        """Keys that are limited to certain pens get a status of each of those alone."""
        self.publisher.publish(bus.STATUS, self.status(self.sessions))
        for name in watched & self.sessions.keys():
            self.publisher.publish(bus.topic("status", name), self.status([name]), guarded_only=True)

    def _act(self, pen: str, gesture: str, action: Action) -> None:
        async def act() -> None:
            try:
                await _carry_out(action, self.pen(action.pen or pen))
                log.info("%s: the gesture %s gave the command %s", pen, gesture, action.command)
            except TenpastError as error:
                self.sessions[pen].faults.flash("gesture", f"{gesture} could not {action.command}: {error}")

        self._acting.add(task := asyncio.create_task(act()))
        task.add_done_callback(self._acting.discard)

    def _topics(self, sessions: list[Session]) -> dict[str, int]:
        return {topic: seq for each in sessions for topic, seq in self.publisher.latest_of(each.name).items()}


async def _carry_out(action: Action, session: Session) -> None:
    test, by = session.clerk.open, "gesture"
    if action.command == "end_drawing":
        session.end_drawing(session.status()["drawing"])
    elif action.command == "begin_test":
        if test and not test.lapsed:
            raise FilingError(f"a test is already open on {session.name}")
        name = secrets.token_hex(8)
        await session.obey(BeginTest(test=name, target=action.target, printed=action.printed, by=by))
    elif test is None:
        raise FilingError(f"no test is open on {session.name}")
    elif action.command == "begin_drawing":
        await session.obey(BeginDrawing(test=test.id, condition=action.condition, by=by))
    else:
        await session.obey(FinishTest(test=test.id, outcome=action.outcome, by=by))
