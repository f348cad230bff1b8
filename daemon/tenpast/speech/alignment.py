"""Which strokes go with each remark, and how far a spoken numeral leads or lags its ink."""

from collections.abc import Iterator, Sequence

import numpy as np

from tenpast.speech.numerals import mentions
from tenpast.speech.remark import Remark
from tenpast_protocols.ink import Floats, Stroke
from tenpast_protocols.symbols import Json, Symbol

REACH_SECONDS = 5.0
"""Words and ink that are further apart than this are not about each other."""


def align(remarks: Sequence[Remark], strokes: Sequence[Stroke], symbols: Sequence[Symbol]) -> list[Json]:
    """Remarks are timed on the strokes' clock. docs/notes.md defines the fields."""
    spans = np.full((len(strokes), 2), np.nan)
    for index, stroke in enumerate(strokes):
        if stroke.t is not None and len(stroke):
            spans[index] = stroke.t[0], stroke.t[-1]
    notes = [_placed(remark, spans) for remark in sorted(remarks, key=lambda remark: remark.start)]
    _pair([numeral for note in notes for numeral in note["numerals"]], symbols, spans[:, 0])
    return notes


def rows(notes: Sequence[Json]) -> Iterator[Json]:
    """For a table: a row for each numeral that was spoken, and one for each note that has none."""
    for place, note in enumerate(notes):
        common = {name: note[name] for name in ("start", "end", "text", "speaker", "spoken", "strokes")}
        for numeral in note["numerals"] or [_numeral(None, None, None)]:
            yield {"note": place} | common | numeral


def _placed(remark: Remark, spans: Floats) -> Json:
    apart = np.maximum(spans[:, 0] - remark.end, remark.start - spans[:, 1])
    strokes = np.flatnonzero(apart <= 0).tolist()
    if not strokes and (apart <= REACH_SECONDS).any():
        strokes = [int(np.nanargmin(apart))]
    said = mentions(remark) if remark.spoken else ()
    return {
        "start": round(remark.start, 3),
        "end": round(remark.end, 3),
        "text": remark.text,
        "speaker": remark.speaker,
        "spoken": remark.spoken,
        "change": remark.change,
        "strokes": strokes,
        "numerals": [_numeral(each.value, round(each.said, 3), each.stamped) for each in said],
    }


def _numeral(value: int | None, said: float | None, stamped: bool | None) -> Json:
    return {"value": value, "said": said, "stamped": stamped, "ink": [], "written": None, "lead": None}


def _pair(spoken: list[Json], symbols: Sequence[Symbol], starts: Floats) -> None:
    """Nearest first, and each only once: people repeat themselves, and write a numeral twice."""
    written = [
        (float(starts[list(symbol.strokes)].min()), symbol)
        for symbol in symbols
        if symbol.kind == "numeral" and symbol.strokes and not symbol.excluded
    ]
    pairs = sorted(
        (abs(start - numeral["said"]), mention, place)
        for mention, numeral in enumerate(spoken)
        for place, (start, symbol) in enumerate(written)
        if symbol.value == numeral["value"] and abs(start - numeral["said"]) <= REACH_SECONDS
    )
    taken: set[int] = set()
    for _, mention, place in pairs:
        numeral, (start, symbol) = spoken[mention], written[place]
        if numeral["lead"] is None and place not in taken:
            taken.add(place)
            numeral.update(
                ink=list(symbol.strokes), written=round(start, 3), lead=round(start - numeral["said"], 3)
            )
