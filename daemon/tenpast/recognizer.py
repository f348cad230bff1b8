"""What the daemon, `label` and embedding programs ask of a recognizer."""

from typing import Protocol

from tenpast_protocols.ink import Stroke
from tenpast_protocols.symbols import Reading


class Recognizer(Protocol):
    """Reads one drawing. The same strokes always give the same readings."""

    def add(self, stroke: Stroke) -> Reading:
        """Take the next stroke and return the reading of everything so far."""
        ...
