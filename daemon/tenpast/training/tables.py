"""Proportions with intervals, and the tables that hold them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.stats import binomtest


@dataclass
class Tally:
    """Right answers out of all, by writer."""

    writers: dict[str, list[int]] = field(default_factory=lambda: defaultdict(lambda: [0, 0]))

    def count(self, writer: str, right: int, total: int = 1) -> None:
        self.writers[writer][0] += right
        self.writers[writer][1] += total

    def figure(self) -> "Figure | None":
        """One writer's errors come together, so the interval is the wider of Wilson's and a bootstrap's."""
        counts = np.array([pair for pair in self.writers.values() if pair[1]]).reshape(-1, 2)
        right, total = counts.sum(axis=0).tolist()
        if not total:
            return None
        wilson = binomtest(right, total).proportion_ci(method="wilson")
        chance = np.random.default_rng(0)
        draws = np.array([chance.choice(counts, len(counts)).sum(axis=0) for _ in range(500)])
        low, high = np.percentile(draws[:, 0] / draws[:, 1], (2.5, 97.5))
        percents = (right / total, min(low, wilson.low), max(high, wilson.high))
        return Figure(right, total, *(round(100 * float(share), 2) for share in percents))


@dataclass(frozen=True)
class Figure:
    right: int
    of: int
    percent: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.percent:.2f}% ({self.low:.1f}-{self.high:.1f})"


Cell = Figure | str | int | None


@dataclass(frozen=True)
class Table:
    title: str
    columns: tuple[str, ...]
    rows: list[tuple[Cell, ...]]
    note: str = ""


def confusion(
    title: str, pairs: Counter[tuple[str, str]], drawn: Sequence[str], read: Sequence[str]
) -> Table:
    """How often each kind that was drawn was read as each. Never is left blank."""
    rows: list[tuple[Cell, ...]] = [(true, *(pairs[true, said] or None for said in read)) for true in drawn]
    return Table(title, ("Drawn \\ read", *read), rows)
