"""What the daemon asks of a recognizer."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from tenpast_protocols.ink import Stroke, Units
from tenpast_protocols.recording import Recording
from tenpast_protocols.setup import Form, Outcome
from tenpast_protocols.symbols import Json, Reading, Symbol


class Recognizer(Protocol):
    """Reads one drawing. The same strokes and corrections always give the same readings."""

    units: Units | None
    recording: Recording | None

    def extend(self, strokes: Iterable[Stroke]) -> Reading:
        """Take the next strokes and return the reading of everything so far."""
        ...

    def hold(self, symbols: Sequence[Symbol], excluded: Collection[int] = ()) -> Reading: ...

    def finish(self, outcome: Outcome | None = None) -> Reading: ...

    def assessment(self, attempt: int | None = None) -> Json: ...


@dataclass(frozen=True)
class Recognition:
    """How the daemon reads ink."""

    model: str
    new_recognizer: Callable[[Form], Recognizer]
    warm_up: Callable[[], None]
