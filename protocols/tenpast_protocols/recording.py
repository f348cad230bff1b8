"""What is known of how a drawing was captured, so that lost ink is never read as ink not drawn."""

from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

from tenpast_protocols.ink import Drawing
from tenpast_protocols.setup import Setup

Timing = Literal["pen", "counted", "arrival", "guessed"]
"""Where sample times come from: the pen's clock, counting samples between its stamps, or the host.
Times from a file that doesn't state their unit are `guessed`."""


class Gap(Struct, frozen=True, omit_defaults=True):
    """Ink may be missing just before sample `offset` of `stroke`."""

    stroke: int
    offset: int
    cause: str
    lost: int | None = None
    """How many events, where the pen numbers them."""


class Recording(Struct, frozen=True):
    timing: Timing
    amended: bool = False
    """Strokes that the pen had stored were added later."""
    gaps: tuple[Gap, ...] = ()

    def given(self, setup: Setup) -> "Recording":
        """As it bears on assessment. A gap that came after the examiner's check voids that check."""
        return Recording(self.timing, self.amended) if len(self.gaps) <= setup.vouched else self


@dataclass(frozen=True, kw_only=True)
class RecordedDrawing(Drawing):
    recording: Recording
    setup: Setup = field(default_factory=Setup)


def recording_of(drawing: Drawing, setup: Setup) -> Recording | None:
    """As it bears on assessment."""
    if isinstance(drawing, RecordedDrawing):
        return drawing.recording.given(setup)
    return Recording("guessed") if "t" in drawing.guessed else None
