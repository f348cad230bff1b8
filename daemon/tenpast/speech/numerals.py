"""The numerals named in a remark, in figures or in English, and when each was said."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tenpast.speech.remark import Remark

_NAMES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty twenty-one twenty-two twenty-three twenty-four"
)
_VALUES = {name: value for value, word in enumerate(_NAMES.split()) for name in (word, str(value))}
_NUMBER = rf"(?:twenty[- ](?:one|two|three|four)|{'|'.join(_VALUES)})\b"
_NO_NUMERAL = (
    rf"(?:{_NUMBER}|half|quarter)(?: minutes)? (?:past|after) {_NUMBER}",  # a time is about the hands
    rf"{_NUMBER} minutes",
    r"\d+[:.]\d+",
    r"speaker \d+",
    r"(?:this|that|which|each|no|next|last|other|another|big|small|little|long|short) one\b",
)
_MENTION = re.compile(rf"\b(?:{'|'.join(_NO_NUMERAL)}|({_NUMBER}))", re.IGNORECASE | re.ASCII)


class Mention(NamedTuple):
    value: int
    said: float
    stamped: bool
    """The transcript gives this word's time. Otherwise it is estimated from its place in the cue."""


def mentions(remark: Remark) -> Iterator[Mention]:
    text = remark.text
    known = dict(sorted({0: 0.0, len(text): remark.end - remark.start, **dict(remark.stamps)}.items()))
    for match in _MENTION.finditer(text):
        if match[1]:
            place = max(each for each in known if each <= match.start())
            stamped = not any(map(str.isalnum, text[place : match.start()]))
            after = known[place] if stamped else np.interp(match.start(), list(known), list(known.values()))
            yield Mention(_VALUES[match[1].lower().replace(" ", "-")], remark.start + float(after), stamped)
