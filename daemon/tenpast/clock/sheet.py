"""One clock's ink, with everything that is worked out once, as each stroke arrives."""

from typing import NamedTuple

import numpy as np

from tenpast.clock.glyphs import glyph_features, note_appearance
from tenpast.clock.links import MAX_LINKS, link_features
from tenpast.clock.pose import Pose
from tenpast.clock.records import LINK, SLICE, TRACE
from tenpast.clock.slices import MAX_PROPOSALS, add_slice, extend_slices
from tenpast.clock.traces import append_trace
from tenpast.geometry.jit import Array, Records
from tenpast.geometry.network import Network
from tenpast_protocols.ink import Stroke


class Ink(NamedTuple):
    traces: Records
    links: Records
    slices: Records


class Sheet:
    def __init__(self, capacity: int, pose: Pose) -> None:
        self.pose = pose
        self._traces = np.empty(capacity, TRACE)
        self._links = np.empty(capacity * MAX_LINKS, LINK)
        self._slices = np.empty(capacity * (MAX_PROPOSALS + 1), SLICE)
        self._origin = 0j
        self.ink = Ink(self._traces[:0], self._links[:0], self._slices[:0])

    def add(self, stroke: Stroke, glyphs: Network, relations: Network) -> None:
        self.read_new(self.place(stroke), glyphs)
        self.read_new(self.extend(relations(self.link())), glyphs)

    def place(self, stroke: Stroke) -> Records:
        """Take a stroke that has points. Returns its own slice, yet to be read."""
        strokes, slices = len(self.ink.traces), len(self.ink.slices)
        if not strokes:
            self._origin = complex(stroke.x[0], stroke.y[0])
        self.ink = ink = Ink(self._traces[: strokes + 1], self.ink.links, self._slices[: slices + 1])
        append_trace(ink.traces, stroke, self._origin, self.pose.quarter_turns)
        add_slice(ink.traces, ink.slices, -1, strokes)
        return ink.slices[slices:]

    def link(self) -> Array:
        """Link the last stroke to its neighbours. Returns a row of features for each link."""
        traces, links, slices = self.ink
        rows = link_features(traces, slices, self._links, self.pose.radial)
        self.ink = Ink(traces, self._links[: len(links) + len(rows)], slices)
        return rows

    def extend(self, relations: Array) -> Records:
        """Returns the slices that the last stroke completes, yet to be read."""
        traces, links, slices = self.ink
        self.ink = Ink(traces, links, self._slices[: extend_slices(traces, links, relations, self._slices)])
        return self.ink.slices[len(slices) :]

    def read_new(self, slices: Records, glyphs: Network) -> None:
        if len(slices):
            note_appearance(slices, glyphs(self.appearance(slices)))

    def appearance(self, slices: Records, spin: complex = 1 + 0j) -> Array:
        return glyph_features(self.ink.traces, slices, self.pose.radial, spin)
