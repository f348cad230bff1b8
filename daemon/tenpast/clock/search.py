"""Segmenting and recognising together: which slices are the numerals, and what they say.

A choice of slices scores their own merit plus how well they read under the CRF. Starting from the best by
merit, each close rival is tried in turn, with whatever must change around it.
"""

import math

import numpy as np

from tenpast.clock.context import (
    Context,
    agreement,
    chain,
    place_factors,
    read_in_context,
)
from tenpast.clock.dial import hour_of, on_dial
from tenpast.clock.records import MAX_MEMBERS, NUMERAL, VALUES
from tenpast.geometry.jit import Array, Record, Records, inner, kernel
from tenpast.geometry.numbers import clip, logit

MAX_SHORTLIST = 120
_LEAST_MERIT, _LEAST_LIKENESS = 1e-5, 1e-5
_MAX_SWEEPS = 4
_MAX_WORK = 2000  # roughly, nodes through the CRF in all trials
_CONTEXT_REACH = 10.0  # a rival that trails by more than this in merit isn't worth a CRF pass

# How the evidence is weighed. These few were chosen by trial; everything else is fitted.
_MERIT_WEIGHT, _KIND_WEIGHT, _APPEARANCE_WEIGHT = 0.6, 0.5, 1.3
_SLICE_BONUS, _STANDING_BONUS = 2.5, 2.0
_HUMILITY = 0.65  # real ink is less certain than the simulated ink that the odds come from
_PLAINLY_WRITTEN = 0.9  # context may regroup a slice with this merit, but never just drop it
CLEAR = 0.985  # appearance this sure is never overruled
READINGS = 4

CHOICE = np.dtype(
    [
        ("slice", "i8"),
        ("covered_by", "i8"),  # the slice written over it, or -1
        ("struck", "?"),
        ("hour", "f8"),
        ("middle", "c16"),
        ("roman", "f8"),
        ("appearance", "i8"),
        ("count", "i8"),
        ("members", "i2", MAX_MEMBERS),
        ("values", "i8", READINGS),  # best first
        ("percents", "i8", READINGS),  # that both the value and the strokes are right
    ],
    align=True,
)


@kernel
def shortlisted(indices: Array, merits: Array) -> tuple[Array, Array]:
    """The slices worth trying and their probabilities, best first."""
    shortlist, chances = np.empty(MAX_SHORTLIST + 1, np.int64), np.empty(MAX_SHORTLIST + 1)
    count = 0
    for i in range(len(indices)):
        if merits[i, 1] > _LEAST_MERIT:
            place = count
            while place > 0 and chances[place - 1] < merits[i, 1]:
                shortlist[place], chances[place] = shortlist[place - 1], chances[place - 1]
                place -= 1
            shortlist[place], chances[place] = indices[i], merits[i, 1]
            count = min(count + 1, MAX_SHORTLIST)
    return shortlist[:count], chances[:count]


@inner
def _weigh(values: Array, appearance: Array) -> None:
    """Appearance as the CRF sees it. Clear ink leaves no other reading open."""
    peak = total = 0.0
    for value in values:
        peak = max(peak, value)
    for value in range(VALUES):
        ruled_out = values[value] < (peak if peak > CLEAR else _LEAST_LIKENESS)
        appearance[value] = 0.0 if ruled_out else values[value] ** _APPEARANCE_WEIGHT
        total += appearance[value]
    for value in range(VALUES):
        appearance[value] /= total


@kernel
def choose_numerals(
    slices: Records,
    shortlist: Array,
    chances: Array,
    beliefs: Array,
    struck_by: Array,
    overlaps: Array,
    overwriting: Array,
    dials: Records,
    context: Context,
) -> Records:
    count = len(shortlist)
    options, gains, began = np.empty(count, CHOICE), np.empty(count), np.empty(count, np.int64)
    hours, appearance = np.empty(count), np.empty((count, VALUES))
    for i in range(count):
        group, option = slices[shortlist[i]], options[i]
        option.slice, began[i] = shortlist[i], group.members[0]
        option.hour = hours[i] = hour_of(on_dial(dials[0], group.middle))
        _weigh(group.values, appearance[i])
        gains[i], strikes = _MERIT_WEIGHT * logit(chances[i]) + _SLICE_BONUS, 0
        for k in range(group.count):
            gains[i] += _KIND_WEIGHT * clip(logit(1.0 * beliefs[group.members[k], NUMERAL]), -8.0, 8.0)
            strikes += struck_by[group.members[k]] > group.members[group.count - 1]
        option.struck = 2 * strikes >= group.count
    places = place_factors(context, hours)

    chosen, trial = np.zeros(count, np.bool_), np.zeros(count, np.bool_)
    owners, doubt = np.empty(len(beliefs), np.int64), np.zeros(count)
    best_gain = best = -1e30
    work = 0
    for _ in range(_MAX_SWEEPS):
        improved = False
        for i in range(count):
            doubt[i] = 0
        for move in range(-1 if work == 0 else 0, count):
            if move >= 0 and chosen[move] and chances[move] > _PLAINLY_WRITTEN:
                continue
            gain = _toggle(slices, shortlist, gains, chosen, move, trial, owners)
            if gain < best_gain - _CONTEXT_REACH or work > _MAX_WORK:
                continue
            live, score = _peel(options, trial, overlaps, overwriting), gain
            work += 1 + len(live) * (1 + len(live) // 16)
            if len(live):
                nodes, edges = chain(live, hours, began)
                score += agreement(context, nodes, edges, places, appearance) + _STANDING_BONUS * len(live)
            if score > best + 1e-6:
                chosen, trial, best, best_gain, improved = trial, chosen, score, gain, move >= 0
                continue
            for i in range(count):
                if chosen[i] and not trial[i]:
                    doubt[i] = max(doubt[i], math.exp(score - best))
        if not improved:
            break

    live = _peel(options, chosen, overlaps, overwriting)
    if len(live):
        nodes, edges = chain(live, hours, began)
        marginals = read_in_context(context, nodes, edges, places, appearance)
        for node in range(1, len(nodes)):
            for value in range(VALUES):
                appearance[nodes[node], value] = marginals[node, value]
    kept = 0
    for i in range(count):
        if chosen[i]:
            options[kept] = options[i]
            group, belief = slices[shortlist[i]], 1.0
            for k in range(group.count):
                belief = min(belief, 1.0 * beliefs[group.members[k], NUMERAL])
            _report(options[kept], group, appearance[i], belief / (1 + doubt[i]))
            kept += 1
    return options[:kept]


@inner
def _report(choice: Record, group: Record, posterior: Array, grouping: float) -> None:
    choice.middle, choice.roman, choice.count = group.middle, group.roman, group.count
    choice.appearance = _likeliest(group.values)
    for k in range(MAX_MEMBERS):
        choice.members[k] = group.members[k] if k < group.count else -1
    for value in range(VALUES):
        # What context has ruled out is still ranked, by its looks.
        posterior[value] += 1e-6 * group.values[value]
    for rank in range(READINGS):
        value = choice.values[rank] = _likeliest(posterior)
        chance = grouping * min(posterior[value], 1.0)
        if rank == 0:
            chance *= group.values[value] if group.values[value] > CLEAR else 1.0
            chance = min(chance, 1 / (1 + math.exp(-_HUMILITY * logit(chance))))
        choice.percents[rank], posterior[value] = int(100 * chance + 0.5), -1


@inner
def _likeliest(chances: Array) -> int:
    best = 0
    for value in range(len(chances)):
        best = value if chances[value] > chances[best] else best
    return best


@inner
def _toggle(
    slices: Records, shortlist: Array, gains: Array, chosen: Array, move: int, trial: Array, owners: Array
) -> float:
    """Make `trial` from `chosen` by taking or dropping slice `move`, then covering what ink is left over."""
    for stroke in range(len(owners)):
        owners[stroke] = -1
    for i in range(len(trial)):
        trial[i] = False
    total = 0.0
    for stage in range(3):
        for i in range(len(trial)):
            wanted = (i == move and not chosen[i]) if stage == 0 else i != move
            if not wanted or (stage == 1 and not chosen[i]) or (stage == 2 and gains[i] < 0):
                continue
            group, free = slices[shortlist[i]], True
            for k in range(group.count):
                free &= owners[group.members[k]] < 0
            if free:
                for k in range(group.count):
                    owners[group.members[k]] = i
                trial[i] = True
                total += gains[i]
    return total


@inner
def _peel(options: Records, chosen: Array, overlaps: Array, overwriting: Array) -> Array:
    """Mark which chosen slices lie under others, and return the rest: the final drawing."""
    for option in options:
        option.covered_by = -1
    for pair in range(len(overlaps)):
        under, over = overlaps[pair, 0], overlaps[pair, 1]
        if chosen[under] and chosen[over] and overwriting[pair, 1] > 0.5:
            options[under].covered_by = options[over].slice
    live, count = np.empty(len(options), np.int64), 0
    for i in range(len(options)):
        if chosen[i] and options[i].covered_by < 0 and not options[i].struck:
            live[count] = i
            count += 1
    return live[:count]
