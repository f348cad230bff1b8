"""Fitting a whole model, stage by stage: each network learns from what the ones before it really say."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from joblib import Parallel, delayed

from tenpast.clock.model import KIND_ROUNDS, NETWORKS, ClockModel
from tenpast.geometry.network import Network
from tenpast.training import examples
from tenpast.training.context import chain_of, fit_context
from tenpast.training.corpus import Corpus
from tenpast.training.examples import Examples, Moment, Networks
from tenpast.training.networks import Recipe, fit_network
from tenpast.training.simulator import simulate, simulate_numerals
from tenpast.training.truth import Truth, clocks_of
from tenpast_protocols.ink import Drawing, Stroke

Result = TypeVar("Result")
Study = Callable[[list[Stroke], Truth, Networks, random.Random], Result]

RECIPES = {
    "tilts": Recipe((96, 64), epochs=5),
    "glyphs": Recipe((256, 128), epochs=6, rate=1.5e-3, batch=512),
    "relations": Recipe((128, 64), epochs=8, batch=512),
    **{f"kinds{round_}": Recipe((96, 48), epochs=6, batch=512) for round_ in range(KIND_ROUNDS)},
    "merit": Recipe((64, 32), epochs=6, batch=512),
    "overwriting": Recipe((48, 24), epochs=60, rate=4e-3, decay=0.05),
}
# Simulated pages for each stage. Each has its own, or it would learn to trust its predecessors' memory.
PAGES = {"tilts": 5000, "glyphs": 24000, "relations": 12000, "moments": 14000}
LONE_NUMERALS = 160_000
_BATCH = 500


@dataclass
class Fitter:
    corpus: Corpus = field(default_factory=Corpus)
    drawings: Sequence[Drawing] = ()
    """Labelled clocks, learned from beside the simulated ones."""
    start: ClockModel | None = None
    """A model to adapt."""
    scale: float = 1.0
    """The share of the usual simulated ink to use."""
    report: Callable[[str], None] = lambda _: None
    networks: dict[str, Network] = field(default_factory=dict)

    def fit(self) -> ClockModel:
        self.fit_appearance()
        self.fit_relations()
        return self.fit_interpretation()

    def fit_appearance(self) -> None:
        if self.start is None:
            self._fit("tilts", self._gather("tilts", examples.tilt_examples, upright=True))
        else:
            self.networks["tilts"] = self.start.networks["tilts"]
        count = int(LONE_NUMERALS * self.scale)
        lone = Parallel(-1)(
            delayed(_lone_numerals)(self.corpus, seed, min(count, 10_000)) for seed in range(0, count, 10_000)
        )
        self._fit("glyphs", Examples.joined([self._gather("glyphs", examples.glyph_examples), *lone]))

    def fit_relations(self) -> None:
        self._fit("relations", self._gather("relations", examples.relation_examples))

    def fit_interpretation(self) -> ClockModel:
        moments = [moment for batch in self._batches("moments", _moments, _flat) for moment in batch]
        for round_ in range(KIND_ROUNDS):
            self._fit(
                f"kinds{round_}",
                Examples.joined(examples.kind_examples(m, self.networks, round_) for m in moments),
            )
        self._fit("merit", Examples.joined(examples.merit_examples(m, self.networks) for m in moments))
        self._fit(
            "overwriting",
            Examples.joined(examples.overwriting_examples(m, self.networks) for m in moments if m.finished),
        )
        chains = [chain for moment in moments if (chain := chain_of(moment, self.networks))]
        self.report(f"context: {len(chains):,} chains")
        return ClockModel(dict(self.networks), self.start.context if self.start else fit_context(chains))

    def _fit(self, name: str, examples: Examples) -> None:
        self.report(f"{name}: {len(examples.rows):,} examples")
        recipe, start = RECIPES[name], self.start.networks[name] if self.start else None
        if start:
            recipe = recipe._replace(rate=recipe.rate / 10)
        self.networks[name] = fit_network(examples, NETWORKS[name][1], recipe, start)

    def _gather(self, stage: str, study: Study[Examples], upright: bool = False) -> Examples:
        return Examples.joined(self._batches(stage, study, Examples.joined, upright))

    def _batches(self, stage, study, join, upright=False):
        first = 1_000_000 * (1 + list(PAGES).index(stage))
        seeds = range(first, first + int(PAGES[stage] * self.scale))
        never = frozenset({"second_attempt", *(("rotated", "tilted") if upright else ())})
        sources = [
            partial(_simulated, self.corpus, seeds[i : i + _BATCH], never)
            for i in range(0, len(seeds), _BATCH)
        ]
        return Parallel(-1)(
            delayed(_study)(source, study, join, self.networks, seed) for seed, source in enumerate(sources)
        )


def _simulated(corpus: Corpus, seeds: range, never: frozenset[str]) -> Iterator[Drawing]:
    return (simulate(seed, corpus, impaired=seed % 5 < 2, never=never) for seed in seeds)


def _study(source, study, join, networks, seed):
    chance = random.Random(seed)
    return join(
        study(strokes, truth, networks, chance)
        for drawing in source()
        for strokes, truth in clocks_of(drawing)
    )


def _moments(strokes, truth, networks, chance):
    return list(examples.moments_of(strokes, truth, networks, chance))


def _flat(parts):
    return [m for part in parts for m in part]


def _lone_numerals(corpus: Corpus, seed: int, count: int) -> Examples:
    return examples.numeral_examples(simulate_numerals(seed, corpus, count))
