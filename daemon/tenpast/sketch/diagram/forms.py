"""How well ink fits the forms in a description, and where a form says that its ink should be."""

import numpy as np

from tenpast.geometry.jit import Array
from tenpast.sketch.diagram.description import Description, Form
from tenpast.sketch.diagram.groups import Groups
from tenpast.sketch.diagram.kernels.groups import CLOUD_POINTS, reach
from tenpast.sketch.diagram.kernels.matching import GRID, GRID_REACH, match_forms

_TURNS = 16
_ON_FORM = 0.22  # radii
_STRAY, _MISSING, _NOTHING = 0.07, 0.09, 6.0


def cloud_of(parts: list[Array]) -> tuple[Array, Array]:
    """Points at even steps along some polylines, centred and at unit radius, and the polyline of each."""
    steps = np.concatenate([np.abs(np.diff(part, prepend=part[0])) for part in parts])
    walked, owners = np.cumsum(steps), np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    goals = (np.arange(CLOUD_POINTS) + 0.5) * walked[-1] / CLOUD_POINTS
    cloud = np.interp(goals, walked, np.concatenate(parts))
    return (cloud - cloud.mean()) / (cloud.std() + 1e-9), owners[np.searchsorted(walked, goals)]


class Forms:
    def __init__(self, description: Description) -> None:
        listed = [
            (kind, form, description.turns or shape.role == "link" or shape.swing > 20)
            for kind, shape in enumerate(description.shapes.values())
            for form in (() if shape.is_filler else shape.forms)
        ]
        self._description = description
        self._kinds = np.array([kind for kind, _, _ in listed])
        self._starts = np.flatnonzero(np.diff(self._kinds, prepend=-1))
        posed, parts = zip(*(_poses(form, turns) for _, form, turns in listed), strict=True)
        self._posed, self._parts = np.array(posed), np.array(parts)
        self._constraints = np.concatenate([form.relations for _, form, _ in listed])
        self._bounds = np.cumsum([0, *(len(form.relations) for _, form, _ in listed)])
        side = ((np.arange(GRID) + 0.5) * 2 / GRID - 1) * GRID_REACH
        cells = (side + 1j * side[:, None]).astype(np.complex64).reshape(-1, 1, 1)
        self._fields = np.hstack([np.abs(cells - poses.astype(np.complex64)).min(axis=2) for poses in posed])

    def match(self, groups: Groups) -> tuple[Array, Array]:
        return match_forms(
            groups.shapes, self._fields, self._posed, self._parts, self._constraints, self._bounds
        )

    def by_kind(self, costs: Array) -> Array:
        """The least of each cost, and of their sum, among the forms of each kind that has any."""
        with_sum = np.concatenate([costs, _surprise(costs)[..., None]], axis=2)
        return np.asarray(np.minimum.reduceat(with_sum, self._starts, axis=1))

    def chances(self, groups: Groups, costs: Array) -> Array:
        """Of each kind and then of none, by the description alone."""
        description, likelihood = self._description, np.exp(-self.by_kind(costs)[..., -1])
        odds = np.zeros((len(groups), len(description.kinds) + 1), np.float32)
        odds[:, self._kinds[self._starts]], odds[:, -1] = likelihood, np.exp(-_NOTHING)
        for kind in description.having("wire")[:1]:
            odds[:, description.kinds.index(kind)] = 0.3 * odds[:, -1] * (groups.first == groups.last)
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def expected(self, groups: Groups, costs: Array, poses: Array, picks: Array, kinds: Array) -> Array:
        """Top-down: lay each pick's form over the page, and take the pieces that lie on it."""
        scene = groups.scene
        forms = np.where(self._kinds == kinds[:, None], _surprise(costs[picks]), np.inf).argmin(axis=1)
        laid = (
            self._posed[forms, poses[picks, forms]] * groups.radii[picks, None] + groups.centres[picks, None]
        )
        distances = reach(scene.paths[:, 1::2].ravel(), laid).reshape(scene.count, 4, len(picks))
        return np.asarray((distances.mean(axis=1) < _ON_FORM * groups.radii[picks]).T)


def _surprise(costs: Array) -> Array:
    """Minus the log likelihood, with Gaussian errors."""
    return np.asarray(((costs[..., 0] / _STRAY) ** 2 + (costs[..., 1] / _MISSING) ** 2) / 4 + costs[..., 2])


def _poses(form: Form, turns: bool) -> tuple[Array, Array]:
    cloud, parts = cloud_of([part.knots() for part in form.drawn.values()])
    angles = np.arange(_TURNS) * 2 * np.pi / _TURNS if turns else np.linspace(-0.3, 0.3, _TURNS)
    spins = np.exp(1j * angles)[:, None]
    return np.concatenate([cloud * spins, -cloud.conj() * spins]), parts
