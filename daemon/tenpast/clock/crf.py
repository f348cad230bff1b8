"""Exact inference on a linear chain.

Potentials are factors, not logs. `unary` has a row for each node, and `tables[edges[i]]` joins node i to the
next. A label whose factor is zero costs nothing. Rows are rescaled as they are made, so none underflows.
"""

import math

import numpy as np

from tenpast.geometry.jit import Array, inner, kernel

_LEAST = 1e-300


@inner
def forward(unary: Array, tables: Array, edges: Array, alpha: Array) -> float:
    """Fill `alpha` with each node's distribution given those up to it. Returns the log partition."""
    nodes, labels = unary.shape
    log_partition, open_labels, count = 0.0, np.empty(labels, np.uint64), 0
    for node in range(nodes):
        total, edge = _LEAST, edges[node - 1] if node else 0
        for label in range(labels):
            arriving = 1.0 * (node == 0)
            for k in range(count if unary[node, label] > 0 else 0):
                arriving += alpha[node - 1, open_labels[k]] * tables[edge, open_labels[k], label]
            alpha[node, label] = arriving * unary[node, label]
            total += alpha[node, label]
        count = 0
        for label in range(labels):
            alpha[node, label] /= total
            open_labels[count] = label
            count += alpha[node, label] > 0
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
    for node in range(nodes - 2, -1, -1):
        edge = edges[node]
        for label in range(labels):
            if marginals[node + 1, label] > 0:
                arriving = _LEAST
                for before in range(labels):
                    arriving += alpha[node, before] * tables[edge, before, label]
                share = marginals[node + 1, label] / arriving
                for before in range(labels):
                    both = share * alpha[node, before] * tables[edge, before, label]
                    marginals[node, before] += both
                    if weight != 0:
                        counts[edge, before, label] += weight * both
    return log_partition, marginals
