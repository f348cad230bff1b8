"""All the pens of one daemon, and what is said of them together."""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar, cast

from msgspec.structs import replace

from tenpast.casebook.results import summary
from tenpast.recognizer import Assessor, Recognition
from tenpast.service.config import Config
from tenpast.service.publisher import Publisher
from tenpast.service.session import Services, Session
from tenpast_protocols import bus
from tenpast_protocols.errors import PenError
from tenpast_protocols.journal.records import VERSION, Opened

BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
SYNC_THREADS = 32
T = TypeVar("T")


class Ward:
    """The `Host` that drivers see."""

    def __init__(self, config: Config, recognition: Recognition[Assessor], publisher: Publisher) -> None:
        self.data_dir, self.publisher = config.data_dir, publisher
        self.warm = asyncio.Event()
        self.news = asyncio.Event()
        """Set when the status has changed enough to be told at once."""
        self.sessions: dict[str, Session] = {}
        threads = ThreadPoolExecutor(SYNC_THREADS, "sync")
        self._services = Services(config, recognition, publisher, threads, self.warm, self.news.set)
        self._shared: dict[Callable[[], Any], Any] = {}
        self._kinds = {spec.name: spec.kind for spec in config.pens}
        boot = BOOT_ID.read_text().strip() if BOOT_ID.exists() else publisher.run
        self._header = Opened(
            VERSION, "", "", version("tenpast"), recognition.model, publisher.run, boot, 0, 0
        )
        for spec in config.pens:
            self.pen(spec.name)

    def pen(self, name: str) -> Session:
        if name not in self.sessions:
            if not bus.NAME.fullmatch(name):
                raise PenError(f"{name!r} won't do: {bus.NAME_RULE}")
            # A driver that takes several pens calls each NAME-SOMETHING.
            kind = self._kinds.get(name) or self._kinds.get(name.rpartition("-")[0], "")
            self.sessions[name] = Session(replace(self._header, pen=name, driver=kind), self._services)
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

    def tick(self) -> None:
        for session in self.sessions.values():
            try:
                session.tick()
            except Exception as error:
                session.faults.flash("internal", f"housekeeping failed with {type(error).__name__}")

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

    def _topics(self, sessions: list[Session]) -> dict[str, int]:
        return {topic: seq for each in sessions for topic, seq in self.publisher.latest_of(each.name).items()}
