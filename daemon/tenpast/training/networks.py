"""Fitting one network."""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from tenpast.geometry.jit import Array
from tenpast.geometry.network import Network
from tenpast.training.examples import Examples

_HELPING = 100_000  # rows at full precision at one time


class Recipe(NamedTuple):
    hidden: tuple[int, ...]
    epochs: float
    rate: float = 2e-3
    decay: float = 1e-2
    batch: int = 256


def fit_network(examples: Examples, classes: int, recipe: Recipe, start: Network | None = None) -> Network:
    """Adam, at a rate that falls to nothing. With `start`, go on from its weights."""
    hidden = recipe.hidden if start is None else tuple(start.widths[1:-1].tolist())
    learner = MLPClassifier(
        hidden, alpha=recipe.decay, max_iter=1, warm_start=True, shuffle=False, random_state=0
    )
    # One blank row of each class tells the learner of classes that a helping lacks.
    blanks = np.zeros((classes, examples.rows.shape[1]), np.float32), np.arange(classes)
    chance = np.random.default_rng(0)
    total = int(recipe.epochs * len(examples.rows))
    order = np.concatenate([chance.permutation(len(examples.rows)) for _ in range(int(recipe.epochs) + 1)])[
        :total
    ]
    helpings = np.array_split(order, max(total // _HELPING, min(10, total)) or 1)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        learner.fit(*blanks)
        if start is not None:
            layers = [_binary(layer) if layer.shape[1] == 2 else layer for layer in start.layers()]
            learner.coefs_ = [layer[:-1].copy() for layer in layers]
            learner.intercepts_ = [layer[-1].copy() for layer in layers]
        for index, helping in enumerate(helpings):
            rows = np.concatenate([blanks[0], examples.rows[helping]], dtype=np.float32)
            rate = recipe.rate * (1 - index / len(helpings)) ** 1.5
            learner.set_params(learning_rate_init=rate, batch_size=min(recipe.batch, len(rows)))
            learner.fit(rows, np.concatenate([blanks[1], examples.answers[helping]]))
    layers = [np.vstack(parts) for parts in zip(learner.coefs_, learner.intercepts_, strict=True)]
    if classes == 2:
        layers[-1] = np.hstack([np.zeros_like(layers[-1]), layers[-1]])
    # Weights that decayed to denormals would slow every multiplication.
    return Network.from_layers([np.where(np.abs(layer) < 1e-6, 0, layer) for layer in layers])


def _binary(layer: Array) -> Array:
    """scikit-learn gives two classes one output, the log odds."""
    return layer[:, 1:] - layer[:, :1]
