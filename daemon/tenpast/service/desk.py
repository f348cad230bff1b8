"""What a pen's session lends to those that keep its records."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from tenpast.service.notebook import Notebook
from tenpast.service.recorder import Recorder
from tenpast.service.scribe import Scribe
from tenpast_protocols.bus import Message
from tenpast_protocols.journal.sheet import Sheet


@dataclass(frozen=True)
class Desk:
    scribe: Scribe
    recorder: Recorder
    warm: asyncio.Event
    commit: Callable[[Notebook], None]
    reread: Callable[[Sheet], None]
    publish: Callable[[Message], None]
    failed: Callable[[str], None]
    forget: Callable[[set[str]], None]
    later: Callable[[Callable[[], None]], None]
