"""The labelled segments of a UNIPEN file."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from tenpast_protocols.errors import InkError
from tenpast_protocols.ink import Floats, Stroke

MAX_INCLUDE_DEPTH = 8

_STATEMENT = re.compile(r"^\.([A-Z_]+)", re.MULTILINE)
_SEGMENT = re.compile(r'\s*\S+\s+(\S+)\s+\S+\s+"(.*)"')
_RANGE = re.compile(r"(\d+)(?::(\d+))?(?:-(\d+)(?::(\d+))?)?")


@dataclass(frozen=True)
class Segment:
    label: str
    strokes: tuple[Stroke, ...]
    writer: str | None
    comment: str


def read_segments(text: str, include: Callable[[str], str]) -> list[Segment]:
    """Parse `text`, turning y downwards. `include` gives the text of a file that it names."""
    blocks: list[tuple[bool, Floats]] = []
    declared: list[tuple[str, str, str | None]] = []
    comments: dict[int, str] = {}
    channels, writer = ["X", "Y"], None
    for keyword, body in _statements(text, include):
        if keyword == "COORD":
            channels = body.split()
        elif keyword == "WRITER_ID":
            writer = body.strip()
        elif keyword in ("PEN_DOWN", "PEN_UP") and body.strip():
            blocks.append((keyword == "PEN_DOWN", _points(body, channels)))
        elif keyword == "SEGMENT" and (match := _SEGMENT.match(body)):
            declared.append((match[2], match[1], writer))
        elif keyword == "COMMENT":
            comments.setdefault(len(declared) - 1, body.strip())
    return [
        Segment(label, tuple(_strokes(ranges, blocks)), writer, comments.get(index, ""))
        for index, (label, ranges, writer) in enumerate(declared)
    ]


def _statements(text: str, include: Callable[[str], str], depth: int = 0) -> Iterator[tuple[str, str]]:
    if depth > MAX_INCLUDE_DEPTH:
        raise InkError(f"includes nest more than {MAX_INCLUDE_DEPTH} deep")
    parts = _STATEMENT.split(text)
    for keyword, body in zip(parts[1::2], parts[2::2], strict=True):
        if keyword == "INCLUDE":
            yield from _statements(include(body.strip()), include, depth + 1)
        else:
            yield keyword, body


def _points(body: str, channels: list[str]) -> Floats:
    try:
        rows = np.array(body.split(), dtype=np.float64).reshape(-1, len(channels))
        return rows[:, [channels.index("X"), channels.index("Y")]]
    except ValueError:
        raise InkError(f"a block of points doesn't hold rows of {' '.join(channels)}") from None


def _strokes(ranges: str, blocks: list[tuple[bool, Floats]]) -> Iterator[Stroke]:
    for first, first_point, last, last_point in _RANGE.findall(ranges):
        start, end = int(first), int(last or first)
        if end >= len(blocks):
            raise InkError(f"segment {ranges} is past the last of {len(blocks)} blocks")
        for index in range(start, end + 1):
            down, points = blocks[index]
            if index == end and last_point:
                points = points[: int(last_point) + 1]
            if index == start and first_point:
                points = points[int(first_point) :]
            if down and len(points):
                yield Stroke(x=points[:, 0], y=-points[:, 1])
