"""The stages that look at a whole clock, and so run again after each stroke."""

from collections.abc import Mapping
from typing import NamedTuple

from tenpast.clock.corrections import Held
from tenpast.clock.dial import fit_dial
from tenpast.clock.kinds import doubtful_strokes, first_beliefs
from tenpast.clock.layers import ground_crossouts, overlap_features, struck_strokes
from tenpast.clock.merit import merit_features
from tenpast.clock.model import KIND_ROUNDS, ClockModel
from tenpast.clock.search import choose_numerals, shortlisted
from tenpast.clock.sheet import Ink
from tenpast.geometry.jit import Array, Records
from tenpast.geometry.network import Network

_NOTHING_HELD = Held()


class Interpretation(NamedTuple):
    ink: Ink
    dials: Records
    beliefs: Array
    struck_by: Array
    numerals: Records


def interpret(ink: Ink, model: ClockModel, held: Held = _NOTHING_HELD) -> Interpretation:
    ink = held.cut_loose(ink)
    beliefs, dials = believe(ink, model.networks, held=held)
    ground_crossouts(ink.traces, ink.links, beliefs, dials)
    ink, shortlist, chances = held.fix_slices(ink, *shortlist_slices(ink, beliefs, dials, model.networks))
    overlaps, rows = overlap_features(*ink, shortlist, chances, dials)
    overwriting = model.networks["overwriting"](rows)
    struck_by = struck_strokes(ink.traces, ink.links, beliefs, dials)
    if held.symbols:
        overwriting[overlaps[:, 0] < held.standing] = 0
        struck_by[list(held.strokes)] = -1
    numerals = choose_numerals(
        ink.slices, shortlist, chances, beliefs, struck_by, overlaps, overwriting, dials, model.context
    )
    return Interpretation(ink, dials, beliefs, struck_by, numerals)


def believe(
    ink: Ink, networks: Mapping[str, Network], rounds: int = KIND_ROUNDS, held: Held = _NOTHING_HELD
) -> tuple[Array, Records]:
    """How likely each stroke is to be of each kind, and the dial that follows."""
    beliefs = held.fix_kinds(first_beliefs(ink.traces, ink.slices))
    dials = fit_dial(ink.traces, beliefs)
    for round_ in range(rounds):
        strokes, rows = doubtful_strokes(ink, beliefs, dials, round_)
        if not len(strokes):
            break
        beliefs[strokes] = networks[f"kinds{round_}"](rows)
        dials = fit_dial(ink.traces, held.fix_kinds(beliefs))
    return beliefs, dials


def shortlist_slices(
    ink: Ink, beliefs: Array, dials: Records, networks: Mapping[str, Network]
) -> tuple[Array, Array]:
    indices, rows = merit_features(ink.traces, ink.slices, beliefs, dials)
    return shortlisted(indices, networks["merit"](rows))
