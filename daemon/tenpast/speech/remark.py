"""Words with a time: a typed note, or a cue of a transcript."""

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from tenpast_protocols.journal.records import Number

MAX_CHARACTERS = 2000
MAX_REMARKS = 10_000
"""In one transcript."""

Words = Annotated[str, Meta(min_length=1, max_length=MAX_CHARACTERS)]
Speaker = Annotated[str, Meta(max_length=64)]


class Remark(Struct, frozen=True, omit_defaults=True):
    start: Number
    end: Number
    text: Words
    speaker: Speaker = ""
    spoken: bool = True
    stamps: tuple[tuple[Annotated[int, Meta(ge=0, le=MAX_CHARACTERS)], Number], ...] = ()
    """Places in the text whose times are known, each with its seconds after `start`."""
    change: str = ""
    """The command that added it to a casebook."""

    def __post_init__(self) -> None:
        if self.end < self.start:
            raise ValueError("it ends before it starts")

    def later(self, seconds: float) -> "Remark":
        return replace(self, start=self.start + seconds, end=self.end + seconds)
