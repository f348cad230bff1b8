"""The one source of chance, so that a seed fixes a clock."""

import random
from collections.abc import Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Option = TypeVar("Option")


class Dice(random.Random):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._arrays = np.random.default_rng(seed)

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def about(self, median: float, spread: float) -> float:
        """A positive size, whose logarithm deviates by `spread`."""
        return median * self.lognormvariate(0, spread)

    def sign(self) -> int:
        return self.choice((-1, 1))

    def offset(self, spread: float) -> complex:
        return complex(self.gauss(0, spread), self.gauss(0, spread))

    def offsets(self, spread: float, count: int) -> NDArray[np.complex128]:
        return self._arrays.normal(0, spread, 2 * count).view(np.complex128)

    def weighted(self, options: Mapping[Option, float]) -> Option:
        return self.choices(list(options), list(options.values()))[0]
