"""Keeps assessment from crowding out ink and labels, however many tests are open."""

import asyncio
import time
from collections import deque
from collections.abc import Callable

DELAY_SECONDS = 0.1
"""A chore waits at least this long, so that a stroke's labels go first and a burst is assessed once."""
REST = 5
"""After a chore, the loop is left alone for this many times as long as it took."""


class Pacer:
    def __init__(self) -> None:
        self._chores: deque[tuple[float, Callable[[], None]]] = deque()
        self._rested = 0.0

    def later(self, chore: Callable[[], None]) -> None:
        self._chores.append((asyncio.get_running_loop().time() + DELAY_SECONDS, chore))
        if len(self._chores) == 1:
            self._schedule()

    def _schedule(self) -> None:
        asyncio.get_running_loop().call_at(max(self._chores[0][0], self._rested), self._run)

    def _run(self) -> None:
        began = time.thread_time()
        try:
            self._chores[0][1]()
        finally:
            self._chores.popleft()
            self._rested = asyncio.get_running_loop().time() + REST * (time.thread_time() - began)
            if self._chores:
                self._schedule()
