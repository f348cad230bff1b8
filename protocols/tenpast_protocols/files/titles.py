"""What the titles of a table of samples mean, however they are spelt."""

import re
from typing import NamedTuple

from tenpast_protocols.errors import InkError
from tenpast_protocols.files.cells import key
from tenpast_protocols.files.units import MILLIMETRES, SECONDS

_SPELLINGS = {
    "x": "x posx xpos positionx xposition xcoord xcoordinate coordx penx",
    "y": "y posy ypos positiony yposition ycoord ycoordinate coordy peny",
    "t": "t time timestamp ts elapsed elapsedtime",
    "p": "p pressure force f penpressure normalpressure",
    "azimuth": "azimuth az azimuthangle",
    "altitude": "altitude alt elevation altitudeangle tilt",
    "tilt_x": "tiltx xtilt",
    "tilt_y": "tilty ytilt",
    "down": "down pendown isdown penstatus penstate onsurface contact buttonstatus button status state pen",
    "up": "inair penup air hover",
    "stroke": "stroke strokeid strokeindex strokeidx strokenumber strokenum strokeno trace traceid",
    "drawing": "drawing drawingid",
    "id": "id",
    "participant": "participant participantid subject subjectid patient patientid pid user userid person",
    "visit": "visit visitid session sessionid",
    "writer": "writer writerid",
    "task": "task taskid trial trialid test testid recording recordingid file filename clock clockid",
    "units": "units unit lengthunit",
    "time_unit": "timeunit",
    **{name: name for name in ("group", "condition")},
}
_MEANINGS = {
    word: (name, rank) for name, words in _SPELLINGS.items() for rank, word in enumerate(words.split())
}
UNIT_WORDS = {"sec": "s", "secs": "s", "seconds": "s", "msec": "ms", "millis": "ms", "milliseconds": "ms"}
UNIT_WORDS |= {"µs": "us", "inch": "in", "inches": "in", "pixels": "px", "degrees": "deg", "radians": "rad"}
UNIT_WORDS |= {unit: unit for unit in (*MILLIMETRES, *SECONDS, "px", "deg", "rad")}


class Meaning(NamedTuple):
    name: str
    rank: int
    """0 for the most usual way to spell it."""
    unit: str | None


def meaning_of(title: str) -> Meaning | None:
    """A title may end in its unit, as `time (ms)` does."""
    *words, last = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).lower()) or [""]
    if last in UNIT_WORDS and (found := _MEANINGS.get("".join(words) or "t" * (UNIT_WORDS[last] in SECONDS))):
        return Meaning(*found, UNIT_WORDS[last])
    found = _MEANINGS.get(key(title)) or _MEANINGS.get(key(re.sub(r"[(\[].*", "", title)))
    return Meaning(*found, None) if found else None


def is_header(cells: list[str]) -> bool:
    return {"x", "y"} <= {meaning.name for meaning in map(meaning_of, cells) if meaning}


def is_units_row(cells: list[str]) -> bool:
    """It names some unit, or has only dashes for them."""
    words = set(map(key, cells)) - {""}
    return bool(words & UNIT_WORDS.keys() or not words) and not re.search(r"\d", "".join(cells))


def with_unit(title: str, unit: str) -> str:
    meaning, stated = meaning_of(title), UNIT_WORDS.get(key(unit))
    if not (meaning and stated) or meaning.unit == stated:
        return title
    if meaning.unit:
        raise InkError(f"the column {title[:40]!r} is also said to be in {stated}")
    return f"{_SPELLINGS[meaning.name].split()[meaning.rank]} ({stated})"
