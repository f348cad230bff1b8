"""The chosen slices as numerals, each linked to whatever replaced it."""

import numpy as np

from tenpast.clock.dial import hour_of, on_dial
from tenpast.clock.drafts import Draft
from tenpast.clock.interpretation import Interpretation
from tenpast.geometry.jit import Records, kernel
from tenpast_protocols.symbols import Symbol

_LEAST_ALTERNATIVE = 0.005
_REACH = 2.5  # in numeral heights, from a crossed-out numeral to its replacement


def numeral_drafts(seen: Interpretation) -> list[Draft]:
    choices = seen.numerals.tolist()
    mostly_roman = 2 * seen.numerals["roman"].sum() > len(choices)
    drafts: dict[int, Draft] = {}
    covers = []
    for index, cover, struck, hour, middle, roman, appearance, count, members, values, chances in choices:
        (value, *others), (confidence, *rest) = values.tolist(), chances.tolist()
        runners_up = [
            ("numeral", round(chance, 2), other) for other, chance in zip(others, rest, strict=True)
        ]
        details = {
            "value": value,
            "roman": bool(mostly_roman) if value == 1 else roman > 0.5 and 1 < value <= 12,
            "position": _position(hour),
            "appearance": appearance,
        }
        likely = tuple(runners_up[: max(1, sum([chance >= _LEAST_ALTERNATIVE for chance in rest]))])
        drafts[index] = Draft(
            "numeral", members.tolist()[:count], confidence, likely, middle, struck, details
        )
        if cover >= 0:
            covers.append((index, cover))
    _link_overwritten(drafts, covers)
    for draft in drafts.values():
        if draft.replaced and draft.replaced_by is None:
            draft.replaced_by = _written_beside(
                draft, list(drafts.values()), _REACH * seen.dials["height"][0]
            )
    return list(drafts.values())


def held_numeral(symbol: Symbol, strokes: list[int], seen: Interpretation) -> Draft:
    draft = Draft.held(symbol, strokes)
    draft.place = complex(np.mean(seen.ink.traces["middle"][strokes]))
    draft.details = {"value": symbol.value, "position": _position(_hour_at(seen.dials, draft.place))}
    return draft


@kernel
def _hour_at(dials: Records, point: complex) -> float:
    return hour_of(on_dial(dials[0], point))


def _position(hour: float) -> int:
    return round(hour) % 12 or 12


def _link_overwritten(drafts: dict[int, Draft], covers: list[tuple[int, int]]) -> None:
    for under, over in sorted(covers, key=lambda cover: drafts[cover[0]].strokes[0]):
        draft = drafts[under]
        if draft.replaced or draft.details["value"] != drafts[over].details["value"]:
            draft.replaced, draft.replaced_by = True, drafts[over]
            continue
        # Going over the same numeral again is no correction.
        drafts[over].strokes = sorted(draft.strokes + drafts[over].strokes)
        del drafts[under]
        for earlier in drafts.values():
            if earlier.replaced_by is draft:
                earlier.replaced_by = drafts[over]


def _written_beside(struck: Draft, numerals: list[Draft], reach: float) -> Draft | None:
    """A later numeral close by, for choice one that belongs at the same hour."""
    later = [n for n in numerals if n.strokes[0] > struck.strokes[0] and abs(n.place - struck.place) < reach]
    hour = struck.details["position"]
    return min(
        later, key=lambda n: (n.details["position"] != hour, abs(n.place - struck.place)), default=None
    )
