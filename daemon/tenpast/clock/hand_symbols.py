"""Hands as symbols: which is which, and what each points at."""

import cmath
import math
from itertools import pairwise

import numpy as np

from tenpast.clock.drafts import Draft, draft_of
from tenpast.clock.hands import find_hands
from tenpast.clock.interpretation import Interpretation
from tenpast.clock.records import HAND
from tenpast.geometry.jit import Array

_AIM = math.radians(16)  # a hand that misses a numeral by less than this points at it
_ALIKE = 0.94  # with lengths in this ratio, which hand is which is a guess
_NAMES = ("hour", "minute", "second")


def hand_drafts(
    seen: Interpretation, strokes: list[int], dots: list[int], others: list[Draft], beliefs: list[list[float]]
) -> list[Draft]:
    """The hands that `strokes` draw. Corrected hands among `others` have their blanks filled in."""
    corrected = [draft for draft in others if draft.kind == "hand"]
    if not strokes and not corrected:
        return []
    numerals = [draft for draft in others if draft.kind == "numeral" and not draft.replaced]

    traces, links, _ = seen.ink

    def rays(layer: list[int]) -> list[tuple[complex, int | None, list[int]]]:
        hub, tips, drawn = find_hands(traces, links, np.array(layer), np.array(dots, np.int64), seen.dials)
        return [
            (
                tip,
                _target(hub, tip, numerals),
                [stroke for stroke, mine in zip(layer, own, strict=True) if mine],
            )
            for tip, own in zip(tips.tolist(), drawn.tolist(), strict=True)
            if any(own)
        ]

    struck_by, hands = seen.struck_by.tolist(), []
    for replaced in (False, True):
        layer = [stroke for stroke in strokes if (struck_by[stroke] >= 0) == replaced]
        for tip, target, own in rays(layer) if layer else ():
            hands.append(hand := draft_of(HAND, own, beliefs))
            hand.place, hand.replaced, hand.details["points_at"] = tip, replaced, target
    for place, hand in enumerate(corrected):
        twins = sum(other.strokes == hand.strokes for other in corrected[:place])
        found = rays(hand.strokes)
        hand.place, target, _ = found[twins % len(found)]
        hand.suggest("points_at", target)

    standing = [hand for hand in hands + corrected if not hand.replaced]
    _name(standing, traces["length"])
    for hand in hands:
        if hand.replaced:
            later = [other for other in standing if other.strokes[0] > hand.strokes[0]]
            hand.replaced_by = min(later, key=lambda other: other.strokes[0], default=None)
    return hands


def _target(hub: complex, tip: complex, numerals: list[Draft]) -> int | None:
    """The numeral that a hand points at, or the hour there if that numeral was never written."""
    misses = [(abs(cmath.phase((n.place - hub) * tip.conjugate())), n.details["value"]) for n in numerals]
    miss, value = min(misses, default=(math.pi, None))
    hour = round(cmath.phase(1j * tip) * 6 / math.pi) % 12 or 12
    if miss > _AIM and all(written != hour for _, written in misses):
        return hour
    return value if miss < 2 * _AIM else None


def _name(hands: list[Draft], lengths: Array) -> None:
    """The shortest is the hour hand. Of two longer ones, the plainer tells the seconds."""
    stated = [getattr(hand.correction, "hand", None) for hand in hands]
    unnamed = sorted(
        (h for h, name in zip(hands, stated, strict=True) if not name), key=lambda h: abs(h.place)
    )
    names = [name for name in _NAMES[: max(len(hands), 2)] if name not in stated]
    if len(hands) == 1 and unnamed and abs(unnamed[0].place) > 0.5:
        names.reverse()
    if len(unnamed) == 3:
        second = min(unnamed[1:], key=lambda hand: lengths[hand.strokes].sum() / abs(hand.place))
        unnamed.sort(key=lambda hand: hand is second)
    for shorter, longer in pairwise(unnamed[:2]):
        if abs(shorter.place) > _ALIKE * abs(longer.place):
            shorter.confidence, longer.confidence = min(shorter.confidence, 0.6), min(longer.confidence, 0.6)
    for hand, name in zip(unnamed, names if len(hands) <= len(_NAMES) else (), strict=False):
        hand.suggest("hand", name)
