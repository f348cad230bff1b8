"""Exact inference on a linear chain.

Potentials are factors, not logs. `unary` has a row for each node, and `tables[edges[i]]` joins node i to the
next. Every row is rescaled as it is made, so long chains don't underflow.
"""

import math

import numpy as np

from tenpast.geometry.jit import Array, inner, kernel

_LEAST = 1e-300


@inner
def forward(unary: Array, tables: Array, edges: Array, alpha: Array) -> float:
    """Fill `alpha` with each node's distribution given those up to it. Returns the log partition."""
    nodes, labels = unary.shape
    log_partition = 0.0
    for node in range(nodes):
        for label in range(labels):
            alpha[node, label] = node == 0
        for before in range(labels if node else 0):
            weight, edge = alpha[node - 1, before], edges[node - 1]
            if weight > 0:
                for label in range(labels):
                    alpha[node, label] += weight * tables[edge, before, label]
        total = _LEAST
        for label in range(labels):
            alpha[node, label] *= unary[node, label]
            total += alpha[node, label]
        for label in range(labels):
            alpha[node, label] *= 1 / total
        log_partition += math.log(total)
    return log_partition


@kernel
def posteriors(
    unary: Array, tables: Array, edges: Array, counts: Array, weight: float
) -> tuple[float, Array]:
    """The log partition and each node's marginals. Adds `weight` times the edge marginals to `counts`."""
    nodes, labels = unary.shape
    alpha, marginals = np.empty((nodes, labels)), np.zeros((nodes, labels))
    log_partition = forward(unary, tables, edges, alpha)
    for label in range(labels):
        marginals[-1, label] = alpha[-1, label]
    share = np.empty(labels)
    for node in range(nodes - 2, -1, -1):
        edge = edges[node]
        for label in range(labels):
            share[label] = _LEAST
        for before in range(labels):
            for label in range(labels):
                share[label] += alpha[node, before] * tables[edge, before, label]
        for label in range(labels):
            share[label] = marginals[node + 1, label] / share[label]
        for before in range(labels):
            here, total = alpha[node, before], 0.0
            for label in range(labels):
                total += here * tables[edge, before, label] * share[label]
            marginals[node, before] = total
            for label in range(labels if weight != 0 else 0):
                counts[edge, before, label] += weight * here * tables[edge, before, label] * share[label]
    return log_partition, marginals
