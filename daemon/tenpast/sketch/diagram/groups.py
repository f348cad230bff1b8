"""Groups of pieces that may be symbols, and where they lie."""

from functools import cached_property

import numpy as np

from tenpast.geometry.jit import Array
from tenpast.sketch.diagram.kernels.groups import clouds_of, pool
from tenpast.sketch.diagram.scene import FAR, SPECK, Scene, heading, mean


class Groups:
    """Each array has a line for each group."""

    def __init__(self, scene: Scene, members: Array) -> None:
        self.scene, self.members = scene, members
        self.each = np.arange(len(members))
        self.first = members.argmax(axis=1)
        self.last = scene.count - 1 - members[:, ::-1].argmax(axis=1)
        self.clouds = clouds_of(members, scene.paths, scene.lengths)
        self.centres = mean(self.clouds)
        offsets = self.clouds - self.centres[:, None]
        self.radii = np.sqrt(mean(offsets.real**2 + offsets.imag**2)) + SPECK / 10
        self.shapes = offsets / self.radii[:, None]
        """The clouds, centred and at unit radius."""
        self.elongation = mean(self.shapes**2)
        self.axes = heading(np.sqrt(self.elongation))

    def __len__(self) -> int:
        return len(self.members)

    def total(self, values: Array) -> Array:
        return pool(self.members, np.ascontiguousarray(values, np.float32), False)

    def least(self, values: Array) -> Array:
        return pool(self.members, np.ascontiguousarray(values, np.float32), True)

    @cached_property
    def gaps(self) -> Array:
        """To every piece outside the group."""
        return np.where(self.members, np.float32(FAR), self.least(self.scene.gaps))

    @cached_property
    def sizes(self) -> Array:
        """A line of radii, one of widths and one of heights."""
        return np.array([self.radii, np.ptp(self.clouds.real, axis=1), np.ptp(self.clouds.imag, axis=1)])

    @cached_property
    def tips(self) -> Array:
        """The two extremes along the group's axis, the one with more ink near it last."""
        along = (self.shapes * self.axes.conj()[:, None]).real
        along *= np.where((along**3).sum(axis=1) > 0, -1, 1)[:, None]
        return np.asarray(
            self.clouds[self.each[:, None], np.column_stack([along.argmin(1), along.argmax(1)])]
        )

    @cached_property
    def hosts(self) -> Array:
        """The stroke that best frames each group, as an outline does an eye. It may be the group's own."""
        scene = self.scene
        girths = np.sqrt((scene.stroke_spans.real + SPECK) * (scene.stroke_spans.imag + SPECK))
        remoteness = np.abs(self.centres[:, None] - scene.stroke_middles) / girths
        return np.asarray((girths / (1 + remoteness**4)).argmax(axis=1))
