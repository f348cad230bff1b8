"""InkML's trace formats, and the text of a trace."""

import math
import re
from collections.abc import Iterable, Iterator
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
_TOKEN = re.compile(
    r""",|(?:[!'"]\s*)?(?:-?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|#[0-9A-Fa-f]{1,16})|[TF*?])|\S""",
    re.ASCII,
)
"""The end of a point, a value with any prefix, or else one stray character."""
_WORDS = {"T": 1.0, "F": 0.0}
_LONE_TOKENS = set(",0123456789TF*?")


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
        points = list(filter(None, map(str.strip, text.split(","))))
        given: Iterable[tuple[Channel, Floats]]
        try:
            rows = np.loadtxt(points, comments=None, ndmin=2) if points else np.empty((0, len(self.channels)))
        except ValueError:
            given = self._decode_tokens(points)
        else:
            # Some corpora declare a channel that they don't have, or have one that they don't declare.
            given = zip(self.channels, rows.T, strict=False)
        columns = {channel.name: values / channel.divisor for channel, values in given if channel.name}
        if "x" not in columns or "y" not in columns:
            raise InkError("a trace's points lack X or Y")
        return columns

    def _decode_tokens(self, points: list[str]) -> Iterator[tuple[Channel, Floats]]:
        """For a trace that is more than a table of plain numbers."""
        found = _TOKEN.findall(",".join(points) + ",")
        strays = {token for token in set(found) if len(token) == 1} - _LONE_TOKENS
        tokens = np.array(found, object)
        ends = np.flatnonzero(tokens == ",")
        starts = np.concatenate([[0], ends[:-1] + 1])
        widths = np.minimum(ends - starts, self.regular)
        misfits = widths != widths[0]
        if strays:
            misfits[ends.searchsorted(next(at for at, token in enumerate(found) if token in strays))] = True
        if misfits.any():
            raise InkError(f"the point {points[misfits.argmax()][:40]!r} doesn't fit its trace's channels")
        present = self.channels if widths[0] == self.regular else self.channels[: widths[0]]
        for place in {channel.name: at for at, channel in enumerate(present) if channel.name}.values():
            # A point that leaves a channel out has only its comma to offer.
            own = tokens[np.minimum(starts + place, ends)].tolist()
            yield present[place], np.fromiter(_followed(own, present[place].default), float, len(own))


def _followed(tokens: list[str], value: float) -> Iterator[float]:
    """A channel's values may be differences, or differences of those, until a prefix says otherwise."""
    meanings = {token: _meaning(token) for token in set(tokens)}
    mode, step, turn = "!", 0.0, 0.0
    for prefix, is_known, amount in map(meanings.__getitem__, tokens):
        mode = prefix or mode
        if is_known:
            before = step
            if mode == "!":
                step, value = (0.0, value) if amount is None else (amount - value, amount)
            else:
                if mode == '"':
                    step += turn if amount is None else amount
                elif amount is not None:
                    step = amount
                value += step
            turn = step - before
        yield value


def _meaning(token: str) -> tuple[str, bool, float | None]:
    """Its prefix, whether it says anything of the value, and its number unless that is "the same again"."""
    prefix, word = (token[0], token[1:].lstrip()) if token[0] in "!'\"" else ("", token)
    return prefix, word not in ",?", None if word in ",?*" else _value(word)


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
