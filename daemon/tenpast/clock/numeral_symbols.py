"""The chosen slices as numerals, each linked to whatever replaced it."""

import numpy as np

from tenpast.clock.dial import hour_of, on_dial
from tenpast.clock.drafts import Draft
from tenpast.clock.interpretation import Interpretation
from tenpast.clock.search import CHOICE, READINGS
from tenpast.geometry.jit import Records, kernel
from tenpast_protocols.symbols import Symbol

_PARTLY_RETRACED = 0.75  # flags ink that was taken for retracing, but may be a correction
_REACH = 2.5  # in numeral heights, from a crossed-out numeral to its replacement


def numeral_drafts(seen: Interpretation) -> list[Draft]:
    choices = seen.numerals
    mostly_roman = 2 * sum(choices["roman"].tolist()) > len(choices)
    drafts: dict[int, Draft] = {}
    covers = []
    columns = [choices[name].tolist() for name in CHOICE.names or ()]
    for index, cover, struck, hour, middle, roman, appearance, count, members, values, percents in zip(
        *columns, strict=True
    ):
        value = values[0]
        runners_up = [
            ("numeral", percents[rank] / 100, values[rank])
            for rank in range(1, READINGS)
            if rank == 1 or percents[rank]
        ]
        details = {
            "value": value,
            "roman": mostly_roman if value == 1 else roman > 0.5 and 1 < value <= 12,
            "position": _position(hour),
            "appearance": appearance,
        }
        drafts[index] = Draft(
            "numeral", members[:count], percents[0] / 100, tuple(runners_up), middle, struck, details
        )
        if cover >= 0:
            covers.append((index, cover))
    height = float(seen.dials["height"][0])
    _link_overwritten(drafts, covers, height)
    for draft in drafts.values():
        if draft.replaced and draft.replaced_by is None:
            draft.replaced_by = _written_beside(draft, list(drafts.values()), _REACH * height)
    return list(drafts.values())


def adopt(stroke: int, numerals: list[Draft], seen: Interpretation) -> bool:
    """Give a leftover stroke of numeral ink to the numeral that it lies on, if there is one."""
    middle = complex(seen.ink.traces["middle"][stroke])
    host = min(numerals, key=lambda numeral: (abs(numeral.place - middle), numeral.replaced), default=None)
    if host is None or abs(host.place - middle) > 0.7 * seen.dials["height"][0]:
        return False
    host.strokes, host.confidence = sorted([*host.strokes, stroke]), min(host.confidence, _PARTLY_RETRACED)
    return True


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


def _link_overwritten(drafts: dict[int, Draft], covers: list[tuple[int, int]], height: float) -> None:
    for index, cover in sorted(covers, key=lambda pair: drafts[pair[0]].strokes[0]):
        under, over = drafts[index], drafts[cover]
        if under.replaced or not _is_retraced(under, over, height):
            under.replaced, under.replaced_by = True, over
            continue
        over.strokes = sorted(under.strokes + over.strokes)
        if under.details["value"] != over.details["value"]:
            over.confidence = min(over.confidence, _PARTLY_RETRACED)
        del drafts[index]
        for earlier in drafts.values():
            if earlier.replaced_by is under:
                earlier.replaced_by = over


def _is_retraced(under: Draft, over: Draft, height: float) -> bool:
    """Going over the same numeral again, or over one of its digits, is no correction."""
    old, new = str(under.details["value"]), str(over.details["value"])
    aside = (under.place - over.place).real / height
    if len(old) < len(new) and abs(aside) > 0.12:
        return old == new[aside > 0]
    # A 1 drawn down and up again looks like an 11.
    return old == new or (old, new) == ("11", "1")


def _written_beside(struck: Draft, numerals: list[Draft], reach: float) -> Draft | None:
    """A later numeral close by, for choice one that belongs at the same hour."""
    later = [n for n in numerals if n.strokes[0] > struck.strokes[0] and abs(n.place - struck.place) < reach]
    hour = struck.details["position"]
    return min(
        later, key=lambda n: (n.details["position"] != hour, abs(n.place - struck.place)), default=None
    )
