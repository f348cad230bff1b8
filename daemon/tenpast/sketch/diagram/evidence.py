"""What each source of evidence says of a group, as numbers for the network that weighs them."""

import numpy as np

from tenpast.geometry.jit import Array
from tenpast.sketch.diagram.graph import Graph
from tenpast.sketch.diagram.groups import Groups
from tenpast.sketch.diagram.kernels.groups import reach
from tenpast.sketch.diagram.scene import FAR, SPECK, columns, heading, log, mean

_NEIGHBOURS, _RUNS = 3, 5


def segments(groups: Groups) -> Array:
    """The group's lines and arcs, and measures of it that no turn changes."""
    scene, shapes = groups.scene, groups.shapes
    lengths = scene.lengths[:, None]
    twice = scene.chords[:, None] ** 2
    sums = groups.total(np.hstack([lengths, lengths * twice.real, lengths * twice.imag, lengths**2]))
    length, grain = sums[:, 0], (sums[:, 1] + 1j * sums[:, 2]) / sums[:, 0]
    distances, upright = np.abs(shapes), shapes * groups.axes.conj()[:, None]
    squares = shapes**2
    return columns(
        groups.total(scene.features * lengths) / length[:, None],
        log(groups.radii) * 2 + 1,
        np.log(length / groups.radii / 6),
        np.log(groups.members.sum(axis=1)) - 1,
        sums[:, 3] / length**2,
        np.abs(grain),
        (grain * groups.axes.conj() ** 2).real,
        np.abs(groups.elongation),
        log(1 - np.abs(groups.elongation)),
        groups.elongation.real,
        2 * np.abs(mean(squares * shapes)),
        2 * np.abs(mean(squares**2)),
        4 * np.abs(mean(shapes * distances**2)),
        4 * mean(shapes.imag * distances**2),
        4 * mean(shapes.imag * shapes.real**2),
        2 * log(np.sqrt(np.abs(mean(distances**2) - mean(distances) ** 2))) + 1,
        2 * np.sort(distances)[:, [0, 8, 16, 24, -1]] - 2,
        np.ptp(upright.real, axis=1) - 3,
        np.ptp(upright.imag, axis=1) - 2,
    )


def descriptions(fits: Array) -> Array:
    return columns(
        (np.log(fits + np.array([0.02, 0.02, 0.5, 1])) + np.array([1.5, 1.5, 0, -2])).reshape(len(fits), -1)
    )


def order(groups: Groups) -> Array:
    """How the pen moved within the group, and how often it left to draw something else."""
    scene, first, last = groups.scene, groups.first, groups.last
    begins = groups.members & (scene.opens | ~np.roll(groups.members, 1, axis=1))
    runs = begins.sum(axis=1)
    starts = np.argsort(~begins, axis=1, kind="stable")[:, np.arange(_RUNS).clip(max=scene.count - 1)]
    begun = np.arange(_RUNS) < runs[:, None]
    sizes = log(np.abs(scene.stroke_spans)[scene.stroke[starts]] / groups.radii[:, None])
    skipped = scene.index[last] - scene.index[first] + 1 - runs
    steps = np.diff(groups.shapes[:, 1::3])
    turns = heading(steps[:, 1:] * steps[:, :-1].conj())
    return columns(
        begun,
        (2 * sizes - 1) * begun,
        4 * np.diff(sizes) * begun[:, 1:],
        np.log(runs),
        np.log1p(np.maximum(skipped, 0)),
        scene.is_latest[last],
        np.log1p(scene.index[first].clip(max=4)),
        scene.pause_before[first] * scene.opens[first],
        scene.pause_after[last] * scene.closes[last],
        scene.pause_before[starts[:, 1:]] * begun[:, 1:],
        2 * np.abs(groups.shapes[:, ::4]) - 2,
        np.abs(groups.shapes[:, -1] - groups.shapes[:, 0]) - 1.5,
        turns.real,
        turns.imag * np.sign(turns.imag.sum(axis=1, keepdims=True)),
        scene.features[first, :18],
        scene.features[last, :18],
    )


def surroundings(groups: Groups, graph: Graph) -> Array:
    """The graph's links within the group and out of it, and the ink that lies about it."""
    scene, radii, centres = groups.scene, groups.radii[:, None], groups.centres[:, None]
    inside = groups.members[:, graph.links[:, 0]].view(np.uint8) + groups.members[:, graph.links[:, 1]]
    weights = scene.weights[graph.links].prod(axis=1)
    chances = graph.chances.astype(np.float32)
    within, leaving = inside == 2, inside == 1
    near = np.argsort(groups.gaps, axis=1, kind="stable")[:, np.arange(_NEIGHBOURS).clip(max=scene.count - 1)]
    gaps = groups.gaps[groups.each[:, None], near]
    bearings = (scene.middles[near] - centres) / radii
    beside = [
        log(gaps / radii),
        log(scene.lengths[near] / radii),
        log(np.abs(bearings)),
        ((heading(bearings) * scene.chords[near].conj()) ** 2).real,
        ((heading(bearings) * groups.axes.conj()[:, None]) ** 2).real,
        ((scene.chords[near] * groups.axes.conj()[:, None]) ** 2).real,
        heading(bearings).imag,
        (heading(bearings) * heading(bearings[:, :1]).conj()).real,
        (scene.stroke[near] == scene.stroke[groups.first, None])
        | (scene.stroke[near] == scene.stroke[groups.last, None]),
    ]
    spread = np.where(groups.members, FAR, np.abs(scene.middles - centres) / radii)
    return columns(
        2 * (within * weights * chances).sum(axis=1) / ((within * weights).sum(axis=1) + 1e-6),
        2 * (within * (1 - chances)).max(axis=1, initial=0),
        2 * (leaving * chances).max(axis=1, initial=0),
        np.log1p(
            4 * (leaving * weights * chances).sum(axis=1) / groups.total(scene.weights[:, None])[:, 0] ** 2
        )
        * 2,
        scene.opens[groups.first],
        scene.closes[groups.last],
        *(feature * (gaps < FAR) for feature in beside),
        *(np.log1p(((spread < ring) * scene.lengths).sum(axis=1) / groups.radii) for ring in (0.9, 1.6, 2.6)),
        groups.members[groups.each, scene.stroke_starts[groups.hosts]],
        *_placing(groups, scene.stroke_middles[groups.hosts], scene.stroke_spans[groups.hosts]),
        *_placing(groups, *(each[groups.hosts] for each in scene.clusters)),
    )


def _placing(groups: Groups, middles: Array, spans: Array) -> list[Array]:
    """Where each group lies in a box."""
    spans, offsets = spans + SPECK * (1 + 1j), groups.clouds - middles[:, None]
    x, y = 2 * offsets.real / spans.real[:, None], 2 * offsets.imag / spans.imag[:, None]
    return [
        2 * log(groups.radii / np.abs(spans)) + 2,
        2 * np.abs(mean(x)),
        2 * np.abs(x).min(axis=1),
        np.ptp(x, axis=1),
        *(2 * each for each in (y.min(axis=1), mean(y), y.max(axis=1))),
        2 * mean(np.sqrt(x**2 + y**2)) - 1,
    ]


def succession(groups: Groups, beliefs: Array) -> Array:
    """Top-down: what was drawn just before the group, and just after."""
    scene = groups.scene
    before, after = groups.first - 1, (groups.last + 1) % scene.count
    follows = (before >= 0) & (scene.index[groups.first] - scene.index[before] <= 1)
    leads = (after > 0) & (scene.index[after] - scene.index[groups.last] <= 1)
    return columns(beliefs[before] * follows[:, None], beliefs[after] * leads[:, None])


def patterns(groups: Groups, beliefs: Array) -> Array:
    """Top-down: the kinds at the group's tips, touching it, and framing it."""
    scene, radii = groups.scene, groups.radii[:, None]
    from_tips = (
        reach(groups.tips.ravel(), scene.paths).reshape(len(groups), 2, -1) + FAR * groups.members[:, None]
    )
    at_tips = beliefs[from_tips.argmin(axis=2)] * np.exp(-from_tips.min(axis=2) / 0.3)[..., None]
    kinds = beliefs.argmax(axis=1) == np.arange(beliefs.shape[1])[:, None]
    nearest = [
        np.where(kind, groups.gaps, FAR).min(axis=1) if kind.any() else FAR + groups.each for kind in kinds
    ]
    host = scene.stroke_starts[groups.hosts]
    return columns(
        at_tips[:, 0],
        at_tips[:, 1],
        1.5 * np.exp(-2 * np.column_stack(nearest) / (radii + SPECK)),
        beliefs[host] * ~groups.members[groups.each, host][:, None],
    )
