"""From an interpretation to the symbols that users see."""

import cmath
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from tenpast.clock.hands import find_hands
from tenpast.clock.interpretation import Interpretation
from tenpast.clock.records import CENTRE, FACE, HAND, KINDS, TICK
from tenpast.clock.sheet import Ink
from tenpast.geometry.jit import Array
from tenpast_protocols.symbols import Alternative, Symbol

DOUBTFUL = 0.9  # a symbol less sure than this is flagged for review
_LEAST_ALTERNATIVE = 0.005
_AIM = math.radians(22)  # how far a hand may miss the numeral that it points at
_REACH = 2.5  # in numeral heights, from a crossed-out numeral to its replacement

Runner = tuple[str, float, int | None]


@dataclass(eq=False)
class Draft:
    """A symbol whose strokes are still numbered within their own clock."""

    kind: str
    strokes: list[int]
    confidence: float
    runners_up: tuple[Runner, ...]
    middle: complex = 0j
    replaced: bool = False
    replaced_by: "Draft | None" = None
    details: dict[str, Any] = field(default_factory=dict)


def compose(ink: Ink, seen: Interpretation, indices: Sequence[int], attempt: int | None) -> list[Symbol]:
    """`indices` gives each stroke's place in the drawing; a printed face has none, and is -1."""
    numerals = _numerals(ink, seen)
    taken = {stroke for numeral in numerals for stroke in numeral.strokes}
    by_kind: dict[int, list[int]] = defaultdict(list)
    for stroke, kind in enumerate((seen.beliefs[:, 1:].argmax(axis=1) + 1).tolist()):
        if stroke not in taken and indices[stroke] >= 0:
            by_kind[kind].append(stroke)
    beliefs = seen.beliefs.tolist()
    drafts = numerals + _hands(ink, seen, by_kind.pop(HAND, []), by_kind.get(CENTRE, []), numerals, beliefs)
    for kind, strokes in by_kind.items():
        runs = [strokes] if kind in (FACE, CENTRE, TICK) else _runs(strokes)
        drafts += [_draft(kind, run, beliefs) for run in runs]
    return [
        _symbol(
            draft.kind,
            tuple([indices[stroke] for stroke in draft.strokes]),
            round(draft.confidence, 2),
            draft.runners_up,
            draft.replaced,
            tuple([indices[stroke] for stroke in draft.replaced_by.strokes]) if draft.replaced_by else None,
            attempt,
            **draft.details,
        )
        for draft in drafts
    ]


# Most symbols are the same after one more stroke.
@lru_cache(maxsize=8192)
def _symbol(
    kind: str,
    strokes: tuple[int, ...],
    confidence: float,
    runners_up: tuple[Runner, ...],
    replaced: bool,
    replaced_by: tuple[int, ...] | None,
    attempt: int | None,
    **details: Any,
) -> Symbol:
    overruled = details.get("value") != details.get("appearance")
    return Symbol(
        kind,
        strokes,
        confidence=confidence,
        doubtful=confidence < DOUBTFUL or overruled,
        alternatives=tuple(Alternative(*runner) for runner in runners_up),
        replaced=replaced,
        replaced_by=replaced_by,
        attempt=attempt,
        **details,
    )


def _numerals(ink: Ink, seen: Interpretation) -> list[Draft]:
    choices = seen.numerals
    slices = ink.slices.take(choices["slice"])
    ranked = np.argsort(-choices["values"], axis=1)[:, :4]
    columns = (
        choices[["slice", "hour", "struck", "grouping"]],
        slices[["count", "middle", "roman"]],
        slices["members"],
        slices["values"].argmax(axis=1),
        ranked,
        choices["values"],
    )
    mostly_roman = 2 * slices["roman"].sum() > len(slices)
    drafts: dict[int, Draft] = {}
    for choice, group, members, appearance, (value, *others), chances in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        (index, hour, struck, grouping), (count, middle, roman) = choice, group
        runners_up = tuple(
            ("numeral", round(grouping * chances[other], 2), other)
            for other in others
            if chances[other] >= _LEAST_ALTERNATIVE or other == others[0]
        )
        details = {
            "value": value,
            "roman": bool(mostly_roman) if value == 1 else roman > 0.5 and 1 < value <= 12,
            "position": round(hour) % 12 or 12,
            "appearance": appearance,
        }
        confidence = grouping * chances[value]
        drafts[index] = Draft(
            "numeral", members[:count], confidence, runners_up, middle, struck, None, details
        )
    _link_layers(drafts, choices[["slice", "covered_by"]].tolist(), _REACH * seen.dials["height"][0])
    return list(drafts.values())


def _link_layers(drafts: dict[int, Draft], covers: list[tuple[int, int]], reach: float) -> None:
    for under, over in sorted(covers, key=lambda cover: drafts[cover[0]].strokes[0]):
        draft = drafts[under]
        if over >= 0 and not draft.replaced and draft.details["value"] == drafts[over].details["value"]:
            # Going over the same numeral again is no correction.
            drafts[over].strokes = sorted(draft.strokes + drafts[over].strokes)
            del drafts[under]
            for earlier in drafts.values():
                earlier.replaced_by = drafts[over] if earlier.replaced_by is draft else earlier.replaced_by
        elif over >= 0:
            draft.replaced, draft.replaced_by = True, drafts[over]
    for draft in drafts.values():
        if draft.replaced and draft.replaced_by is None:
            later = [
                (abs(other.middle - draft.middle), other.strokes[0], other)
                for other in drafts.values()
                if other.strokes[0] > draft.strokes[0] and abs(other.middle - draft.middle) < reach
            ]
            draft.replaced_by = min(later)[-1] if later else None


def _hands(
    ink: Ink,
    seen: Interpretation,
    strokes: list[int],
    dots: list[int],
    numerals: list[Draft],
    beliefs: list[list[float]],
) -> list[Draft]:
    struck_by = seen.struck_by.tolist()
    standing = [numeral for numeral in numerals if not numeral.replaced]
    layers: dict[bool, list[Draft]] = {False: [], True: []}
    for replaced, hands in layers.items():
        if layer := [stroke for stroke in strokes if (struck_by[stroke] >= 0) == replaced]:
            hub, tips, drawn = find_hands(ink.traces, np.array(layer), np.array(dots, np.int64), seen.dials)
            for tip, own in zip(tips.tolist(), drawn.tolist(), strict=True):
                if any(own):
                    hand = _draft(
                        HAND, [stroke for stroke, mine in zip(layer, own, strict=True) if mine], beliefs
                    )
                    hand.middle, hand.replaced = tip / 2, replaced
                    hand.details["points_at"] = _target(hub, tip, standing)
                    hands.append(hand)
    _name_hands(layers[False], ink.traces["length"])
    for hand in layers[True]:
        later = [other for other in layers[False] if other.strokes[0] > hand.strokes[0]]
        hand.replaced_by = min(later, key=lambda other: other.strokes[0], default=None)
    return layers[False] + layers[True]


def _target(hub: complex, tip: complex, numerals: list[Draft]) -> int | None:
    """The numeral that a hand points at, or the hour there if that numeral was never written."""
    misses = [(abs(cmath.phase((n.middle - hub) * tip.conjugate())), n.details["value"]) for n in numerals]
    miss, value = min(misses, default=(math.pi, None))
    if miss < _AIM:
        return value
    hour = round(cmath.phase(1j * tip) * 6 / math.pi) % 12 or 12
    if all(written != hour for _, written in misses):
        return hour
    return value if miss < 1.5 * _AIM else None


def _name_hands(hands: list[Draft], lengths: Array) -> None:
    """The shortest is the hour hand. Of two long ones, the second hand has less ink to its length."""
    if len(hands) == 1:
        hands[0].details["hand"] = "hour" if abs(hands[0].middle) < 0.25 else "minute"
    elif len(hands) in (2, 3):
        shortest, *others = sorted(hands, key=lambda hand: abs(hand.middle))
        if len(others) == 2:
            others.sort(
                key=lambda hand: (-round(lengths[hand.strokes].sum() / abs(hand.middle), 1), hand.strokes)
            )
        for hand, name in zip((shortest, *others), ("hour", "minute", "second"), strict=False):
            hand.details["hand"] = name


def _draft(kind: int, strokes: list[int], beliefs: list[list[float]]) -> Draft:
    """A symbol is as sure as its least sure stroke."""
    weakest = min([beliefs[stroke] for stroke in strokes], key=lambda belief: belief[kind])
    chance, other = max((chance, other) for other, chance in enumerate(weakest) if other != kind)
    return Draft(KINDS[kind], strokes, weakest[kind], ((KINDS[other], round(chance, 2), None),))


def _runs(strokes: list[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    for stroke in strokes:
        if runs and runs[-1][-1] == stroke - 1:
            runs[-1].append(stroke)
        else:
            runs.append([stroke])
    return runs
