"""Dropping absolute dates and pen addresses."""

import hmac
import re
from dataclasses import replace

from tenpast_protocols.files.units import altered
from tenpast_protocols.ink import Drawing, Origin, Stroke

_TELLING = re.compile(
    r"""(?<!\d)(?: (?:19|20)\d\d ([-./_]?) [01]\d \1 [0-3]\d (?:[T_ -]\d\d[-:.]?\d\d(?:[-:.]?\d\d)?)?
                 | [0-3]?\d ([-./_]) [0-3]?\d \2 (?:19|20)\d\d )(?![\da-f])
      | [\da-f]{2} ([-:_]) (?:[\da-f]{2}\3){4} [\da-f]{2}""",
    re.VERBOSE | re.IGNORECASE,
)


def anonymised(drawing: Drawing, secret: bytes) -> Drawing:
    """Times count from the first sample. Dates and addresses in names become distinct tokens."""

    def token(match: re.Match[str]) -> str:
        return "x" + hmac.new(secret, match[0].encode(), "sha256").hexdigest()[:8]

    def masked(name: str | None) -> str | None:
        return name and _TELLING.sub(token, name)

    def from_zero(stroke: Stroke) -> Stroke:
        return stroke if stroke.t is None else stroke.changed(t=(stroke.t - start).round(9))

    start, was = first_time(drawing), drawing.origin
    origin = Origin(
        masked(was.test), was.participant, masked(was.visit), was.condition, pen_type=was.pen_type
    )
    drawing = altered(drawing, from_zero) if start else drawing
    return replace(drawing, id=masked(drawing.id) or "", writer=masked(drawing.writer), origin=origin)


def first_time(drawing: Drawing) -> float:
    return next((float(each.t[0]) for *_, each in drawing.runs() if each.t is not None and len(each)), 0.0)
