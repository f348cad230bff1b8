"""Finds the frames in an Anoto serial stream.

A frame is an id, a big-endian 16-bit length and a payload. There is no marker or checksum, and
payloads are full of zeros that look like headers, so a doubtful frame is judged by what follows it.
"""

from collections.abc import Iterator
from enum import Enum, auto
from struct import Struct

A_SAMPLE, A_UP, B_START, B_SAMPLE, B_UP = range(5)
HEADER = Struct(">BH")
PAYLOADS = {
    A_SAMPLE: Struct(">IIBBB"),  # x, y, their eighths in the top three bits, force
    A_UP: Struct(""),
    B_START: Struct(">HQQ"),  # version, clock, pen id
    B_SAMPLE: Struct(">QQHHB"),  # clock, page, x and y in eighths, force
    B_UP: Struct(""),
}
MAX_PAYLOAD = 64

Frame = tuple[int, tuple[int, ...]]


class _Verdict(Enum):
    FRAME = auto()
    GARBAGE = auto()
    WAIT = auto()


def _dialect(kind: int) -> str:
    return "A" if kind < B_START else "B"


class Framer:
    def __init__(self) -> None:
        self._buffer = b""
        self._fresh = self._in_step = True
        self._dialect: str | None = None
        # A pen may send longer payloads than are documented. Those are learned.
        self._usual = {HEADER.pack(kind, payload.size) for kind, payload in PAYLOADS.items()}
        self._previous = b""

    @property
    def undecided(self) -> bool:
        """Whether it holds bytes that silence could show to be a frame."""
        return not self._in_step and bool(self._buffer)

    def feed(self, data: bytes, *, silent: bool = False) -> Iterator[Frame | None]:
        """Yield each known frame's id and fields, and None where garbage begins."""
        buffer = self._buffer = self._buffer + data
        at = 0
        # Nearly every frame is like the one before and is followed by another, or by nothing yet.
        while (header := self._previous) and buffer.startswith(header, at):
            end = at + HEADER.size + header[2]
            if end != len(buffer) and not buffer.startswith(header, end):
                break
            yield header[0], PAYLOADS[header[0]].unpack_from(buffer, at + HEADER.size)
            at = end
        while len(buffer) - at >= HEADER.size:
            verdict = (self._judge_next if self._in_step else self._judge_found)(at, silent)
            if verdict is _Verdict.WAIT:
                break
            if verdict is _Verdict.FRAME:
                self._in_step, self._fresh, kind = True, False, buffer[at]
                if kind in PAYLOADS:
                    self._dialect, self._previous = _dialect(kind), self._header(at)
                    self._usual.add(self._previous)
                    yield kind, PAYLOADS[kind].unpack_from(buffer, at + HEADER.size)
                at = self._end(at)
            else:
                if self._in_step:
                    yield None
                self._in_step, self._previous = False, b""
                at += 1
        self._buffer = buffer[at:]

    def _judge_next(self, at: int, silent: bool) -> _Verdict:
        """The frame after a good one is taken as soon as it is whole, so that ink never waits."""
        usual, end, size = self._header(at) in self._usual, self._end(at), len(self._buffer)
        if not usual and not self._is_plausible(at):
            return _Verdict.GARBAGE
        # A port can open mid-frame, where any two zeros look like the start of a dialect A sample.
        if not usual and self._fresh and _dialect(self._buffer[at]) == "A":
            return self._judge_found(at, silent)
        if end > size:
            return _Verdict.WAIT
        if usual and (end == size or self._is_witness(end, at)):
            return _Verdict.FRAME
        stray = self._fresh and end + HEADER.size <= size and not self._is_plausible(end)
        return _Verdict.GARBAGE if stray or self._hides_a_frame(at) else _Verdict.FRAME

    def _judge_found(self, at: int, silent: bool) -> _Verdict:
        """A header amid garbage needs another to follow it, or else silence."""
        if self._buffer[at] not in PAYLOADS or not self._is_plausible(at):
            return _Verdict.GARBAGE
        usual, end, size = self._header(at) in self._usual, self._end(at), len(self._buffer)
        if end + HEADER.size > size:
            if silent and not usual:
                return _Verdict.GARBAGE
            return _Verdict.FRAME if silent and end == size else _Verdict.WAIT
        if not (self._is_witness(end, at) if usual else self._header(end) == self._header(at)):
            return _Verdict.GARBAGE
        return _Verdict.FRAME if self._is_expected(at) or not self._hides_a_frame(at) else _Verdict.GARBAGE

    def _hides_a_frame(self, at: int) -> bool:
        """A frame that was cut short swallows the start of the next."""
        inside = filter(self._is_expected, range(at + 1, self._end(at)))
        return any(self._judge_found(each, silent=True) is _Verdict.FRAME for each in inside)

    def _is_expected(self, at: int) -> bool:
        return self._header(at) in self._usual and self._dialect in (None, _dialect(self._buffer[at]))

    def _is_witness(self, at: int, earlier: int) -> bool:
        return self._header(at) in self._usual and _dialect(self._buffer[at]) == _dialect(
            self._buffer[earlier]
        )

    def _is_plausible(self, at: int) -> bool:
        header = self._header(at)
        shortest = PAYLOADS[header[0]].size if header[0] in PAYLOADS else 0
        return len(header) == HEADER.size and shortest <= int.from_bytes(header[1:]) <= MAX_PAYLOAD

    def _header(self, at: int) -> bytes:
        return self._buffer[at : at + HEADER.size]

    def _end(self, at: int) -> int:
        return at + HEADER.size + self._buffer[at + 2]
