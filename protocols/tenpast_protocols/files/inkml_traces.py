"""InkML's trace formats, and the text of a trace."""

import math
import re
from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np

from tenpast_protocols.errors import InkError
from tenpast_protocols.files.markup import number
from tenpast_protocols.files.samples import Columns
from tenpast_protocols.files.units import MILLIMETRES, SECONDS
from tenpast_protocols.ink import Floats

NAMES = {"X": "x", "Y": "y", "T": "t", "F": "p", "OA": "azimuth", "OE": "altitude"}
NAMES |= {"OTx": "tilt_x", "OTy": "tilt_y", "S": "down"}
MAX_CHANNELS = 64
MAX_TRACE_CHARACTERS = 16 * 2**20

_DEGREES = {"deg": 1, "": 1, "rad": 180 / math.pi}
_VALUE = re.compile(
    r"""\s*(?:([!'"])\s*)?(-?(?:#[0-9A-Fa-f]{1,16}|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|[TF*?])|\s*(\S)""",
    re.ASCII,
)
_WORDS = {"T": 1.0, "F": 0.0}


@dataclass(frozen=True)
class Channel:
    name: str | None
    """Ours, if it is one that we keep."""
    unit: str | None = None
    """What it is in once divided by `divisor`, if the file says."""
    divisor: float = 1
    default: float = 0
    has_origin: bool = False


@dataclass(frozen=True)
class TraceFormat:
    channels: tuple[Channel, ...] = (Channel("x"), Channel("y"))
    regular: int = 2
    """How many of them every point has."""

    @classmethod
    def parse(cls, element: Element, source: Element | None) -> "TraceFormat":
        properties = source.iter("channelProperty") if source is not None else ()
        resolutions = {each.get("channel"): each for each in properties if each.get("name") == "resolution"}
        channels = tuple(
            _channel(each, resolutions.get(each.get("name"))) for each in element.iter("channel")
        )
        if len(channels) > MAX_CHANNELS:
            raise InkError(f"a trace format may have at most {MAX_CHANNELS} channels")
        if channels and not {"x", "y"} <= {channel.name for channel in channels}:
            raise InkError("a trace format has no X and Y channels")
        return cls(channels, len(element.findall("channel"))) if channels else cls()

    def decode(self, text: str) -> Columns:
        if len(text) > MAX_TRACE_CHARACTERS:
            raise InkError(f"a trace may take at most {MAX_TRACE_CHARACTERS >> 20} MiB")
        points = [point for point in text.split(",") if point.strip()]
        try:
            rows = np.loadtxt(points, comments=None, ndmin=2) if points else np.empty((0, len(self.channels)))
        except ValueError:
            rows = self._decode_slowly(points)
        # Some corpora declare a channel that they don't have, or have one that they don't declare.
        columns = {c.name: row / c.divisor for c, row in zip(self.channels, rows.T, strict=False) if c.name}
        if "x" not in columns or "y" not in columns:
            raise InkError("a trace's points lack X or Y")
        return columns

    def _decode_slowly(self, points: list[str]) -> Floats:
        """Values may be differences, or differences of differences, until another prefix says otherwise."""
        count = len(self.channels)
        last, modes = [channel.default for channel in self.channels], ["!"] * count
        steps, turns = [0.0] * count, [0.0] * count
        rows, width = np.empty((len(points), count)), None
        for row, point in zip(rows, points, strict=True):
            values = _VALUE.findall(point.strip())
            given = min(len(values), self.regular)
            if any(stray for *_, stray in values) or given != (width := width or given):
                raise InkError(f"the point {point.strip()[:40]!r} doesn't fit its trace's channels")
            for place, (prefix, word, _) in enumerate(values[:count]):
                mode = modes[place] = prefix or modes[place]
                if word == "?":
                    continue
                before, step = last[place], steps[place]
                if mode == "!":
                    last[place] = before if word == "*" else _value(word)
                    steps[place] = last[place] - before
                else:
                    if word != "*" or mode == '"':
                        amount = turns[place] if word == "*" else _value(word)
                        steps[place] = amount + (step if mode == '"' else 0)
                    last[place] += steps[place]
                turns[place] = steps[place] - step
            row[:] = last
        return rows if width == self.regular else rows[:, :width]


def _value(word: str) -> float:
    if word in _WORDS:
        return _WORDS[word]
    return float(int(word.replace("#", ""), 16) if "#" in word else word)


def _channel(element: Element, resolution: Element | None) -> Channel:
    name, unit, steps = NAMES.get(element.get("name", "")), element.get("units", ""), 1.0
    if resolution is None:
        resolution = element.find("channelProperty[@name='resolution']")
    if resolution is not None and 0 < (stated := number(resolution, "value") or 0) < math.inf:
        unit, steps = resolution.get("units", unit).removeprefix("1/"), stated
    ours: str | None = None
    if name in ("x", "y") and unit in MILLIMETRES:
        ours, divisor = "mm", steps / MILLIMETRES[unit]
    elif name in ("x", "y") and unit == "px":
        ours, divisor = "px", steps
    elif name == "t" and unit in SECONDS:
        ours, divisor = "s", steps / SECONDS[unit]
    elif name == "p" and 0 < (most := number(element, "max") or 0) < math.inf:
        ours, divisor = "full", most
    elif name in ("azimuth", "altitude", "tilt_x", "tilt_y") and unit in _DEGREES:
        ours, divisor = "deg", steps / _DEGREES[unit]
    else:
        divisor = 1
    if not divisor:
        raise InkError(f"the resolution of channel {element.get('name')} is too small")
    sign = -1 if element.get("orientation") == "-ve" and name in ("x", "y") else 1
    default = element.get("default", "F")
    start = _WORDS[default] if default in _WORDS else number(element, "default") or 0
    return Channel(name, ours, sign * divisor, start, "respectTo" in element.attrib)
