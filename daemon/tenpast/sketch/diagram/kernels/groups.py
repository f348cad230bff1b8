"""Forming and measuring groups of pieces. `members` has a line of flags for each group."""

import math

import numpy as np

from tenpast.geometry.appearance import FEATURES, IMAGE_FEATURES, describe
from tenpast.geometry.jit import Array, inner, kernel
from tenpast.geometry.numbers import TINY, norm
from tenpast.sketch.diagram.kernels.splitting import PIECE_POINTS, off_segment, respace

CLOUD_POINTS = 32
_RUN_POINTS = 40


@kernel
def reach(points: Array, paths: Array) -> Array:
    """How far each point is from each path: exactly if it is near, and roughly if not."""
    distances = np.empty((len(points), len(paths)), np.float32)
    for j in range(len(paths)):
        middle, radius = (paths[j, 0] + paths[j, -1]) / 2, 0.0
        for k in range(paths.shape[1]):
            radius = max(radius, norm(paths[j, k] - middle))
        for i in range(len(points)):
            distance = norm(points[i] - middle) - radius / 2
            if distance < 2 * radius:
                least = 1e300
                for k in range(1, paths.shape[1]):
                    least = min(least, off_segment(points[i], paths[j, k - 1], paths[j, k]))
                distance = math.sqrt(least)
            distances[i, j] = distance
    return distances


@kernel
def pool(members: Array, values: Array, least: bool) -> Array:
    """The sum, or else the least, of the members' lines of `values`."""
    pooled = np.empty((len(members), values.shape[1]), np.float32)
    for group in range(len(members)):
        for j in range(values.shape[1]):
            pooled[group, j] = 1e9 if least else 0.0
        for i in range(len(values)):
            if members[group, i]:
                for j in range(values.shape[1]):
                    old, new = pooled[group, j], values[i, j]
                    pooled[group, j] = min(old, new) if least else old + new
    return pooled


@kernel
def agglomerate(
    count: int, links: Array, chances: Array, weights: Array, floor: float
) -> tuple[Array, Array]:
    """Join groups by their mean link, strongest first. Gives each group, and how surely it was absorbed."""
    members, absorbed = np.zeros((2 * count, count), np.bool_), np.zeros(2 * count)
    group, made = np.empty(count, np.int64), count
    root, sums = np.empty(count, np.int64), np.zeros((count, count, 2), np.float32)
    for i in range(count):
        members[i, i], group[i], root[i] = True, i, i
    for k in range(len(links)):
        for a, b in ((links[k, 0], links[k, 1]), (links[k, 1], links[k, 0])):
            sums[a, b, 0], sums[a, b, 1] = weights[k] * chances[k], weights[k]
    while True:
        best, one, other = floor, -1, -1
        for k in range(len(links)):
            a, b = root[links[k, 0]], root[links[k, 1]]
            if a != b and sums[a, b, 0] > best * sums[a, b, 1]:
                best, one, other = sums[a, b, 0] / sums[a, b, 1], a, b
        if one < 0:
            return members[:made], absorbed[:made]
        absorbed[group[one]] = absorbed[group[other]] = best
        for i in range(count):
            root[i] = one if root[i] == other else root[i]
            members[made, i] = root[i] == one
            for j in range(2):
                sums[one, i, j] = sums[i, one, j] = sums[one, i, j] + sums[other, i, j]
        group[one], made = made, made + 1


@kernel
def clouds_of(members: Array, paths: Array, lengths: Array) -> Array:
    """Points at even steps along each group's ink, in the order of drawing."""
    clouds = np.zeros((len(members), CLOUD_POINTS), np.complex128)
    for group in range(len(members)):
        total, walked, k = 0.0, 0.0, 0
        for i in range(len(paths)):
            total += lengths[i] * members[group, i]
        for i in range(len(paths)):
            if members[group, i]:
                while k < CLOUD_POINTS and total * (k + 0.5) / CLOUD_POINTS < walked + lengths[i]:
                    share = (total * (k + 0.5) / CLOUD_POINTS - walked) / (lengths[i] + TINY)
                    step = min(int(share * (PIECE_POINTS - 1)), PIECE_POINTS - 2)
                    along = share * (PIECE_POINTS - 1) - step
                    clouds[group, k], k = paths[i, step] * (1 - along) + paths[i, step + 1] * along, k + 1
                walked += lengths[i]
    return clouds


@kernel
def looks_of(members: Array, paths: Array, strokes: Array, axes: Array) -> Array:
    """Each group's feature images, projected on `axes`, whose last line is an offset."""
    looks = np.zeros((len(members), axes.shape[1]), np.float32)
    for group in range(len(members)):
        row = np.zeros(FEATURES, np.float32)
        describe(_runs(members[group], paths, strokes), row)
        row[IMAGE_FEATURES] = 1
        for i in range(IMAGE_FEATURES + 1):
            if row[i] != 0:
                for j in range(axes.shape[1]):
                    looks[group, j] += row[i] * axes[i, j]
    return looks


@inner
def _runs(member: Array, paths: Array, strokes: Array) -> Array:
    """The group's ink as if each run of pieces were a stroke."""
    runs = np.empty((len(paths), _RUN_POINTS), np.complex128)
    x, y, count, filled = np.empty(paths.size), np.empty(paths.size), 0, 0
    for i in range(len(paths)):
        if member[i]:
            for point in paths[i]:
                x[filled], y[filled], filled = point.real, point.imag, filled + 1
            if i + 1 == len(paths) or not member[i + 1] or strokes[i + 1] != strokes[i]:
                respace(x[:filled], y[:filled], runs[count])
                count, filled = count + 1, 0
    return runs[:count]
