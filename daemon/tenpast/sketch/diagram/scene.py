"""The pieces of some neighbouring strokes, measured in units of their mean size."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from tenpast.geometry.jit import Array
from tenpast.sketch.diagram.kernels.groups import pool, reach
from tenpast.sketch.diagram.kernels.splitting import PIECE_POINTS
from tenpast.sketch.diagram.page import Trace

SPECK = 0.02
FAR = 1e6


def log(values: Array) -> Array:
    return np.asarray(np.log(values + SPECK) / 2)


def mean(lines: Array) -> Array:
    """Of each line. At these sizes, NumPy's own spends most of its time on its arguments."""
    return np.asarray(np.add.reduce(lines, 1) / lines.shape[1])


def heading(steps: Array) -> Array:
    return np.asarray(steps / (np.abs(steps) + 1e-9))


def columns(*features: ArrayLike) -> Array:
    """Features side by side, held within bounds so that stray ink can't swamp a network."""
    arrays = map(np.asarray, features)
    rows = np.concatenate([a if a.ndim == 2 else a[:, None] for a in arrays], axis=1, dtype=np.float32)
    return np.asarray(np.minimum(np.maximum(rows, -4), 4))


class Scene:
    """Unless its name says otherwise, an array has a line for each piece, in the order of drawing."""

    def __init__(self, traces: Sequence[Trace], latest: int) -> None:
        self.parts = [(trace.index, *cut) for trace in traces for cut in pairwise(trace.cuts)]
        self.count = len(self.parts)
        counts = np.array([len(trace.paths) for trace in traces])
        self.stroke = np.repeat(np.arange(len(traces)), counts)
        self.stroke_starts = np.cumsum(counts) - counts
        self.index = np.array([trace.index for trace in traces])[self.stroke]
        self.is_latest = self.index == latest
        spans = np.array([trace.span for trace in traces])
        middles = np.array([trace.middle for trace in traces]) - traces[0].middle
        unit = max(np.abs(spans).sum() / len(spans), 1e-3 * np.abs(middles).max(), 1e-9)
        self.stroke_spans, self.stroke_middles = spans / unit, middles / unit
        self.paths = (np.concatenate([trace.paths for trace in traces]) - traces[0].middle) / unit
        self.lengths = np.abs(np.diff(self.paths)).sum(axis=1) + 1e-4
        self.weights = np.sqrt(self.lengths).astype(np.float32)
        self.chords = heading(self.paths[:, -1] - self.paths[:, 0])
        self.middles = mean(self.paths[:, PIECE_POINTS // 2 - 1 : PIECE_POINTS // 2 + 1])
        self.opens = np.diff(self.stroke, prepend=-1) > 0
        self.closes = np.append(self.opens[1:], True)

        pauses = np.nan_to_num(np.log((np.array([trace.pause for trace in traces]) + 0.05) / 0.5))
        followed = np.diff(self.index[self.opens]) == 1
        self.pause_before = pauses[self.stroke]
        self.pause_after = np.append(pauses[1:] * followed, 0)[self.stroke]

        probes = np.column_stack([self.paths[:, 0], self.middles, self.paths[:, -1]])
        self.reaches = reach(probes.ravel(), self.paths).reshape(self.count, 3, self.count)
        """From each piece's start, middle and end to every piece."""
        gaps = self.reaches.min(axis=1)
        self.gaps = np.minimum(gaps, gaps.T)
        self.same_stroke = self.stroke[:, None] == self.stroke

    def flags(self, groups: Sequence[list[int]]) -> Array:
        """A line for each group, which marks its pieces."""
        members = np.zeros((len(groups), self.count), bool)
        for line, pieces in zip(members, groups, strict=True):
            line[pieces] = True
        return members

    @cached_property
    def clusters(self) -> tuple[Array, Array]:
        """For each stroke, the middle and span of the box around it and the strokes that its box meets."""
        middles, spans = self.stroke_middles, self.stroke_spans + 0.1 * (1 + 1j) * np.abs(self.stroke_spans)
        offsets, room = middles - middles[:, None], (spans + spans[:, None]) / 2
        meets = (np.abs(offsets.real) <= room.real) & (np.abs(offsets.imag) <= room.imag)
        corners = np.column_stack([middles - spans / 2, -middles - spans / 2]).astype(np.complex64)
        low, high = pool(meets, corners.view(np.float32), True).view(np.complex64).T * np.array([[1], [-1]])
        return (low + high) / 2, high - low

    @cached_property
    def features(self) -> Array:
        """Each piece as a line or arc, with the run of its stroke on either side."""
        steps, place = np.diff(self.paths), np.arange(self.count)
        turns = np.angle(steps[:, 1:] * steps[:, :-1].conj())
        bends = np.angle(self.chords * self.chords[place - 1].conj()) * ~self.opens
        beside = np.clip(place[:, None] + np.arange(-2, 4), 0, self.count - 1)
        along = (self.stroke[beside] == self.stroke[:, None]) & (beside - place[:, None] == np.arange(-2, 4))
        near_bends, sizes = bends[beside[:, 1:5]] * along[:, 1:5], np.abs(self.stroke_spans)[self.stroke]
        whole = np.add.reduceat(self.lengths, self.stroke_starts)[self.stroke]
        opening = np.abs(self.paths[self.opens, 0] - self.paths[self.closes, -1])[self.stroke]
        foreign = np.where(self.same_stroke[:, None], np.float32(9), self.reaches).min(axis=2)
        neighbours = [0, 1, 3, 4]
        return columns(
            log(self.lengths),
            4 - 4 * np.abs(self.paths[:, -1] - self.paths[:, 0]) / self.lengths,
            np.abs(turns.sum(axis=1)) / 2,
            np.abs(turns).sum(axis=1) / 3,
            np.abs(self.chords.real),
            self.chords.imag,
            (self.chords**4).real,
            along[:, neighbours],
            (log(self.lengths)[beside] - log(self.lengths)[:, None])[:, neighbours]
            * along[:, neighbours]
            * 2,
            np.abs(near_bends) / 1.5,
            near_bends[:, 1:] * near_bends[:, :-1] / 4,
            log(sizes),
            2 * log(whole / (sizes + SPECK)),
            opening / (sizes + SPECK),
            self.lengths / whole,
            np.log(np.bincount(self.stroke))[self.stroke] / 2,
            np.abs(np.add.reduceat(bends + turns.sum(axis=1), self.stroke_starts))[self.stroke] / 5,
            self.pause_before,
            self.pause_after,
            log(foreign) + 1,
        )
