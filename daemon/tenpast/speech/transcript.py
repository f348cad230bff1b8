"""Reading WebVTT and SRT. Both are cues: a line of times, then lines of text up to a blank one."""

import html
import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import msgspec

from tenpast.speech.remark import MAX_REMARKS, Remark
from tenpast_protocols.errors import InkError

SUFFIXES = (".vtt", ".srt")
MAX_FILE_BYTES = 4 * 2**20

_TIME = r"(?:\d{1,4}:)?[0-5]?\d:[0-5]\d(?:[.,]\d{1,9})?"
_TIMES = re.compile(rf"({_TIME})\s*-->\s*({_TIME})(?:\s.*)?")
_MEANT_AS_TIMES = re.compile(r"\S{1,40}\s*-->|\d+:\d\S*\s[^\w:]*\d+:\d[\d:]*[.,]\d")
_MARKUP = re.compile(r"(<(?:/?[A-Za-z]|\d+:)[^<>]*>|\{\\[^{}]*\})")
_STAMP = re.compile(rf"<({_TIME})>")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")


def read_transcript(path: Path) -> tuple[Remark, ...]:
    """Times are seconds into the sound recording."""
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    try:
        if len(data) > MAX_FILE_BYTES:
            raise InkError(f"a transcript may take at most {MAX_FILE_BYTES >> 20} MiB")
        return parse(data.decode(json.detect_encoding(data)))
    except UnicodeError:
        raise InkError(f"{path}: not Unicode text; save it as UTF-8") from None
    except InkError as error:
        raise InkError(f"{path}: {error}") from None


def beside(ink: Path) -> tuple[Remark, ...]:
    """The transcript that has an ink file's name, if there is one."""
    named = (ink.with_suffix(each) for suffix in SUFFIXES for each in (suffix, suffix.upper()))
    return next((read_transcript(path) for path in named if path.is_file()), ())


def parse(text: str) -> tuple[Remark, ...]:
    lines = [line.strip() for line in text.splitlines()]
    step = 1 if any(lines[1::2]) else 2  # some tools double every line end
    lines = lines[::step]
    heads = [index for index, line in enumerate(lines) if _MEANT_AS_TIMES.match(line)]
    if not heads and not text.lstrip().startswith("WEBVTT"):
        raise InkError("not WebVTT or SRT: no line is like 00:00:01.000 --> 00:00:02.500")
    if len(heads) > MAX_REMARKS:
        raise InkError(f"a transcript may have at most {MAX_REMARKS:,} cues")
    remarks: list[Remark] = []
    for head, following in pairwise([*heads, len(lines)]):
        if not (times := _TIMES.fullmatch(lines[head])):
            raise InkError(f"line {head * step + 1}: the times are not like 00:00:01.000 --> 00:00:02.500")
        body = _body(lines[head + 1 : following], last=following == len(lines))
        try:
            remarks += _turns(body, _seconds(times[1]), _seconds(times[2]))
        except msgspec.ValidationError as error:
            raise InkError(f"line {head * step + 1}: this cue won't do: {error}") from None
    return tuple(sorted(remarks, key=lambda remark: remark.start))


def _body(lines: list[str], last: bool) -> str:
    """A cue's text, without the comments that may follow it or the next cue's name."""
    if not last and lines and (lines[-1].isdecimal() or lines[-2:-1] == [""]):
        lines = lines[:-1]
    return re.split(r"\n\n(?:NOTE|STYLE|REGION)\b", "\n" + "\n".join(lines))[0]


def _turns(body: str, start: float, end: float) -> Iterator[Remark]:
    """One for each voice in the cue."""
    unvoiced, *voiced = _VOICE.split(body)
    for speaker, marked_up in [("", unvoiced), *zip(voiced[::2], voiced[1::2], strict=True)]:
        text, stamps = "", []
        for place, piece in enumerate(_MARKUP.split(marked_up)):
            if place % 2 == 0:
                text += re.sub(r"\s+", " ", html.unescape(piece if text else piece.lstrip()))
            elif stamp := _STAMP.fullmatch(piece):
                stamps.append((len(text), round(min(max(_seconds(stamp[1]), start), end) - start, 3)))
        if text.strip():
            said = {"text": text.rstrip(), "speaker": html.unescape(speaker).strip(), "stamps": stamps}
            yield msgspec.convert(said | {"start": start, "end": end}, Remark)


def _seconds(time: str) -> float:
    fields = reversed(time.replace(",", ".").split(":"))
    return round(sum(float(field) * 60.0**place for place, field in enumerate(fields)), 6)
