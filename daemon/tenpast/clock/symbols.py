"""From an interpretation to the symbols that users see."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from tenpast.clock.corrections import Held
from tenpast.clock.drafts import Draft, Runner, draft_of
from tenpast.clock.hand_symbols import hand_drafts
from tenpast.clock.interpretation import Interpretation
from tenpast.clock.numeral_symbols import adopt, held_numeral, numeral_drafts
from tenpast.clock.records import CENTRE, FACE, HAND, NUMERAL, TICK
from tenpast_protocols.symbols import Alternative, Symbol

DOUBTFUL = 0.9  # a symbol less sure than this is flagged for review


def compose(seen: Interpretation, held: Held, indices: Sequence[int], attempt: int | None) -> list[Symbol]:
    """`indices` gives each stroke's place in the drawing; a printed face has none, and is -1."""
    numerals = numeral_drafts(seen)
    corrected = [
        held_numeral(symbol, own, seen) if symbol.kind == "numeral" else Draft.held(symbol, own)
        for symbol, own in held.symbols
    ]
    if corrected:
        numerals = [draft for draft in numerals if held.strokes.isdisjoint(draft.strokes)]
    taken = held.strokes.union(*[numeral.strokes for numeral in numerals])
    beliefs = seen.beliefs.tolist()
    by_kind: dict[int, list[int]] = defaultdict(list)
    for stroke, kind in enumerate((seen.beliefs[:, 1:].argmax(axis=1) + 1).tolist()):
        if stroke in taken or indices[stroke] < 0:
            continue
        if beliefs[stroke][NUMERAL] < 0.7 or not adopt(stroke, numerals, seen):
            by_kind[kind].append(stroke)
    drafts = numerals + corrected
    drafts += hand_drafts(seen, by_kind.pop(HAND, []), by_kind.get(CENTRE, []), drafts, beliefs)
    for kind, strokes in by_kind.items():
        runs = [strokes] if kind in (FACE, CENTRE, TICK) else _runs(strokes)
        drafts += [draft_of(kind, run, beliefs) for run in runs]
    return [
        replace(draft.correction, attempt=attempt, **draft.details)
        if draft.correction
        else _symbol(
            draft.kind,
            tuple([indices[stroke] for stroke in draft.strokes]),
            draft.confidence,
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


def _runs(strokes: list[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    for stroke in strokes:
        if runs and runs[-1][-1] == stroke - 1:
            runs[-1].append(stroke)
        else:
            runs.append([stroke])
    return runs
