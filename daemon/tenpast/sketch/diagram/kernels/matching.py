"""Matching ink with described forms, and parts with a figure's places."""

import math

import numpy as np

from tenpast.geometry.jit import Array, kernel
from tenpast.geometry.numbers import TINY, clip, log_ratio, norm, unit

GRID, GRID_REACH = 24, 2.4
MAX_PARTS = 16
RELATIONS = ("parallel", "perpendicular", "equal", "longer", "meets", "inside")
_PARALLEL, _PERPENDICULAR, _EQUAL, _LONGER, _MEETS = range(5)


@kernel
def violation(points: Array, parts: Array, constraints: Array) -> float:
    """The mean Gaussian cost of constraints (relation, part, part) on ink of unit radius."""
    sums = np.zeros((MAX_PARTS, 4), np.complex128)
    for i in range(len(points)):
        for k, term in enumerate((1 + 0j, points[i], points[i] * points[i], norm(points[i]) ** 2 + 0j)):
            sums[parts[i], k] += term
    for part in range(MAX_PARTS):
        share = 1 / (sums[part, 0].real + TINY)
        middle = sums[part, 1] = sums[part, 1] * share
        sums[part, 2] = unit(sums[part, 2] * share - middle * middle)
        sums[part, 3] = math.sqrt(max(sums[part, 3].real * share - norm(middle) ** 2, 0.0))
    cost = 0.0
    for k in range(len(constraints)):
        relation, a, b = constraints[k, 0], constraints[k, 1], constraints[k, 2]
        agreement = (sums[a, 2] * sums[b, 2].conjugate()).real
        ratio = log_ratio(sums[a, 3].real, sums[b, 3].real)
        if min(sums[a, 0].real, sums[b, 0].real) < 2:
            error = 4.0
        elif relation == _PARALLEL:
            error = (1 - agreement) / 0.1
        elif relation == _PERPENDICULAR:
            error = (1 + agreement) / 0.15
        elif relation == _EQUAL:
            error = (ratio / 0.2) ** 2
        elif relation == _LONGER:
            error = (min(ratio - 0.4, 0.0) / 0.15) ** 2
        elif relation == _MEETS:
            error = 9.0
            for i in range(len(points)):
                for j in range(len(points)):
                    if parts[i] == a and parts[j] == b:
                        error = min(error, (norm(points[i] - points[j]) / 0.35) ** 2)
        else:
            outermost = (norm(sums[a, 1] - sums[b, 1]) + sums[a, 3].real) / (sums[b, 3].real + TINY)
            error = (max(outermost - 1, 0.0) / 0.2) ** 2
        cost += min(error, 9.0) / 2 / len(constraints)
    return cost


@kernel
def match_forms(
    clouds: Array, fields: Array, posed: Array, parts: Array, constraints: Array, bounds: Array
) -> tuple[Array, Array]:
    """For each cloud and form: stray ink, missing ink and broken constraints, in the pose that fits best.

    `fields` holds each grid cell's distance from each pose of each form, so that trying them all is one sum.
    """
    forms, poses, size = posed.shape
    costs = np.zeros((len(clouds), forms, 3), np.float32)
    chosen, nearest = np.zeros((len(clouds), forms), np.int64), np.zeros(size, np.int64)
    for c in range(len(clouds)):
        totals = np.zeros(forms * poses, np.float32)
        for point in clouds[c]:
            column = int(clip((point.real / GRID_REACH + 1) * GRID / 2, 0.0, GRID - 1.0))
            line = int(clip((point.imag / GRID_REACH + 1) * GRID / 2, 0.0, GRID - 1.0))
            for k in range(len(totals)):
                totals[k] += fields[line * GRID + column, k]
        for form in range(forms):
            pose = 0
            for k in range(poses):
                pose = k if totals[form * poses + k] < totals[form * poses + pose] else pose
            chosen[c, form], costs[c, form, 0] = pose, totals[form * poses + pose] / size
            for i in range(size):
                missing, stray = 1e9, 1e9
                for j in range(size):
                    away, off = posed[form, pose, i] - clouds[c, j], posed[form, pose, j] - clouds[c, i]
                    missing = min(missing, away.real**2 + away.imag**2)
                    if off.real**2 + off.imag**2 < stray:
                        stray, nearest[i] = off.real**2 + off.imag**2, parts[form, j]
                costs[c, form, 1] += math.sqrt(missing) / size
            if bounds[form + 1] > bounds[form]:
                costs[c, form, 2] = violation(
                    clouds[c], nearest, constraints[bounds[form] : bounds[form + 1]]
                )
    return costs, chosen


@kernel
def assign(own: Array, pairs: Array, budget: int) -> tuple[Array, float]:
    """An option for each place, at least cost, by branch and bound under a ceiling that doubles each pass.

    `own` is each option's cost in each place, and `pairs` the cost of two together. The last option leaves a
    place empty. At most `budget` branches are opened.
    """
    places, options = own.shape
    best, choice = np.empty(places, np.int64), np.empty(places, np.int64)
    floor, spent, least = np.zeros(places + 1), np.zeros(places + 1), 0.0
    for place in range(places - 1, -1, -1):
        best[place], cheapest = options - 1, own[place, options - 1]
        least += cheapest
        for option in range(options):
            cheapest = min(cheapest, own[place, option])
        floor[place] = floor[place + 1] + cheapest
    slack, found = 4.0, False
    while budget > 0 and not found and slack < 200:
        ceiling, place, choice[0] = min(floor[0] + slack, least), 0, -1
        while place >= 0 and budget > 0:
            choice[place] += 1
            if choice[place] == options:
                place -= 1
                continue
            cost = spent[place] + own[place, choice[place]]
            for earlier in range(place):
                cost += pairs[choice[earlier], choice[place]]
            if cost + floor[place + 1] >= ceiling:
                continue
            budget -= 1
            if place + 1 < places:
                place += 1
                spent[place], choice[place] = cost, -1
            else:
                ceiling, least, found = cost, cost, True
                for k in range(places):
                    best[k] = choice[k]
        slack *= 2
    return best, least
