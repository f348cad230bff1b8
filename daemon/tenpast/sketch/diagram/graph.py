"""The segment graph: which pieces may belong together, and the groups that this suggests.

A link may trace a stroke on round a corner, skip a spur, or close a gap to another stroke. How far each may
stretch is what the link network learns.
"""

from typing import NamedTuple

import numpy as np

from tenpast.geometry.jit import Array
from tenpast.geometry.network import Network
from tenpast.sketch.diagram.kernels.groups import agglomerate
from tenpast.sketch.diagram.scene import FAR, SPECK, Scene, columns, log

_NEIGHBOURS, _LONGEST_RUN = 4, 4
_HOPELESS, _CERTAIN = 0.06, 0.96


class Graph(NamedTuple):
    links: Array
    chances: Array


NO_LINKS = Graph(np.zeros((0, 2), np.int64), np.zeros(0))


def links_among(scene: Scene, free: Array) -> Array:
    """Pairs of free pieces that are close in space or in time, the earlier first."""
    pieces = np.flatnonzero(free)
    gaps = np.where(scene.same_stroke[pieces] | ~free, FAR, scene.gaps[pieces])
    nearest = np.argpartition(gaps, min(_NEIGHBOURS, scene.count) - 1, axis=1)[:, :_NEIGHBOURS]
    longest = np.lexsort((-scene.lengths, scene.stroke))[scene.stroke_starts]
    linked = np.zeros((scene.count, scene.count), bool)
    linked[pieces[:, None], nearest] = True
    for chain in (pieces, longest):
        linked[chain[:-1], chain[1:]] = linked[chain[:-2], chain[2:]] = True
    return np.ascontiguousarray(np.argwhere(np.triu(linked | linked.T, 1) & free & free[:, None]))


def link_features(scene: Scene, links: Array) -> Array:
    a, b = links.T
    one, other = scene.stroke[a], scene.stroke[b]
    strokes_apart, same = scene.index[b] - scene.index[a], one == other
    sizes = np.abs(scene.stroke_spans) + SPECK
    apart = scene.stroke_middles[other] - scene.stroke_middles[one]
    offset = 2 * (scene.middles[b] - scene.middles[a]) / (scene.lengths[a] + scene.lengths[b] + SPECK)
    from_a, from_b = offset * scene.chords[a].conj(), offset * scene.chords[b].conj()
    turn = scene.chords[b] * scene.chords[a].conj()
    reaches = np.hstack([scene.reaches[a, :, b], scene.reaches[b, :, a]])
    return columns(
        scene.features[a],
        scene.features[b],
        strokes_apart[:, None] == np.arange(4),
        np.log1p(strokes_apart) / 2,
        (b - a)[:, None] == np.arange(1, 3),
        same * np.log(b - a),
        log(reaches) + 1,
        log(scene.gaps[a, b] / (np.minimum(scene.lengths[a], scene.lengths[b]) + SPECK)),
        log(scene.gaps[a, b] / np.maximum(sizes[one], sizes[other])),
        from_a.real,
        np.abs(from_a.imag),
        from_b.real,
        np.abs(from_b.imag),
        offset.imag,
        turn.real,
        (turn**2).real,
        np.log(scene.lengths[a] / scene.lengths[b]) / 2,
        np.log(sizes[one] / sizes[other]),
        2 * np.abs(apart) / np.maximum(sizes[one], sizes[other]),
        log(np.abs(scene.paths[scene.closes, -1][one] - scene.paths[scene.opens, 0][other])) * ~same,
        log(np.abs(scene.paths[scene.opens, 0][one] - scene.paths[scene.opens, 0][other])) * ~same,
    )


def build_graph(scene: Scene, free: Array, network: Network | None) -> Graph:
    """With no network, pieces of like length that are close in time and space belong together."""
    links = links_among(scene, free)
    if network:
        return Graph(links, network(link_features(scene, links))[:, 1].astype(np.float64))
    a, b = links.T
    shorter, longer = np.sort(scene.lengths[links]).T
    nearness = np.exp(-scene.gaps[a, b] / longer - 0.15 * np.minimum(scene.index[b] - scene.index[a], 4))
    return Graph(links, 0.9 * nearness * (shorter / longer) ** 0.2)


def whole_strokes(scene: Scene, free: Array) -> Array:
    return np.asarray(scene.same_stroke[scene.stroke_starts] & free)


def propose(scene: Scene, free: Array, graph: Graph) -> Array:
    """Groups that may be symbols: the graph's clusters at every strength, and runs of linked strokes."""
    a, b = graph.links.T
    weights = (scene.weights[a] * scene.weights[b]).astype(np.float64)
    clusters, absorbed = agglomerate(scene.count, graph.links, graph.chances, weights, _HOPELESS)
    groups = [clusters[absorbed < _CERTAIN] & free, run := (strokes := whole_strokes(scene, free))]
    likely = graph.links[graph.chances > _HOPELESS]
    tied = np.zeros((len(strokes), len(strokes)), bool)
    tied[scene.stroke[likely[:, 0]], scene.stroke[likely[:, 1]]] = True
    unbroken, reaches_back = np.ones(len(strokes), bool), np.zeros(len(strokes), bool)
    for more in range(1, min(_LONGEST_RUN, len(strokes))):
        run, reaches_back = run[:-1] | strokes[more:], reaches_back[1:] | tied.diagonal(more)
        unbroken = unbroken[:-1] & reaches_back
        groups.append(run[unbroken])
    return np.concatenate(groups)


def distinct(members: Array) -> Array:
    """Each group where it first occurs, leaving out the empty one."""
    packed = np.packbits(members, axis=1)
    first = np.sort(np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True)[1])
    return np.asarray(members[first[packed[first].any(axis=1)]])
