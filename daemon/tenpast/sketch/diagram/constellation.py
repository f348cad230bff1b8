"""Figures as constellations: Gaussians over parts and pairs of parts, in units of the first part's size."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tenpast.geometry.jit import Array
from tenpast.sketch.diagram.description import Description
from tenpast.sketch.diagram.groups import Groups
from tenpast.sketch.diagram.kernels.groups import reach
from tenpast.sketch.diagram.kernels.matching import assign
from tenpast.sketch.diagram.scene import FAR, columns, log

MEASURES = 6
_OPTIONS, _ANCHORS, _BRANCHES = 28, 3, 3000
_UNLIKELY, _VACANCY = 0.02, 3.0


class Figure(NamedTuple):
    cost: float
    groups: Array
    """The anchor comes first."""
    kinds: Array


class Constellation(NamedTuple):
    means: Array
    """By kind, kind and measure. The last of the second kinds stands for a part on its own."""
    deviations: Array
    priors: Array
    """How often each of the description's places is filled."""

    @classmethod
    def fit(cls, description: Description, figures: Iterable[tuple[Groups, Array]]) -> "Constellation":
        """From labelled figures: their parts, the anchor first, and the parts' kinds."""
        count, places = len(description.kinds), description.places
        sums, filled, seen = np.zeros((3, count, count + 1, MEASURES)), np.ones(len(places)), 2
        nth = np.array([(places[:place] == kind).sum() for place, kind in enumerate(places)])
        for groups, kinds in figures:
            scale = np.full(len(groups), groups.radii[0])
            pairs = _scaled(_relations(groups, groups.each, groups.each), scale)
            a, b = np.nonzero(~np.eye(len(groups), dtype=bool))
            for power in range(3):
                np.add.at(sums[power], (kinds[a], kinds[b]), pairs[a, b] ** power)
                np.add.at(sums[power, :, count], kinds, _alone(groups, groups.each, scale) ** power)
            filled, seen = filled + (np.bincount(kinds, minlength=count)[places] > nth), seen + 1
        # One broad imaginary example keeps a rare pair from looking exact.
        means = sums[1] / (sums[0] + 1e-9)
        variances = (sums[2] - sums[1] * means + 1) / (sums[0] + 1)
        return cls(means, np.sqrt(variances + 0.05**2), (filled / seen).clip(0.01, 0.99))

    def evidence(self, description: Description, groups: Groups, chances: Array, free: Array) -> Array:
        """How each group stands to the parts of the best figure near it."""
        count = len(description.kinds)
        figures = self._figures(description, groups, chances, free)
        anchors = np.array([figure.groups[0] for figure in figures])
        remoteness = np.abs(groups.centres[:, None] - groups.centres[anchors]) / groups.radii[anchors]
        for place, figure in reversed(list(enumerate(figures))):
            remoteness[figure.groups, place] = place - len(figures)
        blocks = []
        for figure in figures:
            scale = np.full(len(groups), groups.radii[figure.groups[0]])
            relations = _scaled(_relations(groups, groups.each, figure.groups), scale)
            itself = groups.each[:, None] == figure.groups
            others = ~_overlap(groups, groups.each, figure.groups)
            errors = self._errors(relations[:, None], np.arange(count)[:, None], figure.kinds)
            misfit = (errors * others[:, None]).sum(axis=2) / (others.sum(axis=1, keepdims=True) + 1e-6)
            of_kind = figure.kinds == np.arange(count)[:, None]
            distances = np.where(of_kind & others[:, None], relations[:, None, :, 3], FAR)
            nearest = relations[groups.each[:, None], distances.argmin(axis=2)]
            present = distances.min(axis=2) < FAR
            blocks.append(
                columns(
                    2 * (itself[:, None] & of_kind).any(axis=2),
                    (~others & ~itself).any(axis=1),
                    np.full(len(groups), figure.cost / len(self.priors) - 2),
                    np.log(misfit + 0.3),
                    present,
                    (nearest[..., :5] * present[..., None]).reshape(len(groups), -1),
                    _alone(groups, groups.each, scale),
                )
            )
        return np.asarray(np.array(blocks)[remoteness.argmin(axis=1), groups.each])

    def _figures(self, description: Description, groups: Groups, chances: Array, free: Array) -> list[Figure]:
        """The best figure about each likely anchor near free ink, unless a better one shares its ink."""
        remoteness = np.abs(groups.scene.middles[free] - groups.centres[:, None]) / groups.radii[:, None]
        as_anchor = chances[:, description.places[0]] / (1 + remoteness.min(axis=1) ** 4)
        anchors = np.argsort(-as_anchor, kind="stable")[:_ANCHORS]
        anchors = anchors[as_anchor[anchors] >= min(_UNLIKELY, as_anchor.max())]
        kept: list[Figure] = []
        taken = np.zeros(groups.scene.count, bool)
        for figure in sorted(
            (self._match(description, groups, chances, a) for a in anchors), key=lambda f: f.cost
        ):
            ink = groups.members[figure.groups].any(axis=0)
            if not (ink & taken).any():
                kept.append(figure)
                taken |= ink
        return kept

    def _match(self, description: Description, groups: Groups, chances: Array, anchor: int) -> Figure:
        places = description.places
        remoteness = np.abs(groups.centres - groups.centres[anchor]) / groups.radii[anchor]
        promise = chances[:, :-1] * ~description.fillers / (1 + (remoteness[:, None] / 5) ** 4)
        promise[:, places[0]], promise[anchor, places[0]] = 0, 2
        ranked = np.argsort(-promise.ravel(), kind="stable")[:_OPTIONS]
        items, kinds = np.unravel_index(ranked[promise.ravel()[ranked] > _UNLIKELY], promise.shape)
        scale = np.full(len(items), groups.radii[anchor])
        errors = self._errors(_scaled(_relations(groups, items, items), scale), kinds[:, None], kinds)
        # As in the paper, optional parts answer to the mandatory ones and not to each other.
        mandatory = np.array([shape.mandatory for shape in description.shapes.values()])[kinds]
        pairs = np.zeros((len(items) + 1, len(items) + 1))
        pairs[:-1, :-1] = (errors + errors.T) / 4 * (mandatory | mandatory[:, None])
        pairs[:-1, :-1] += FAR * _overlap(groups, items, items)
        alone = self._errors(_alone(groups, items, scale), kinds, -1) - np.log(chances[items, kinds] + 1e-4)
        filled = np.where(kinds == places[:, None], alone - np.log(self.priors)[:, None], FAR)
        own = np.column_stack([filled, _VACANCY - np.log(1 - self.priors)])
        own[0, -1] = 100
        choice, cost = assign(own, pairs, _BRANCHES)
        choice[0] = 0
        choice = choice[choice < len(items)]
        return Figure(cost, items[choice], kinds[choice])

    def _errors(self, measures: Array, kinds: Array, others: Array | int) -> Array:
        squares = ((measures - self.means[kinds, others]) / self.deviations[kinds, others]) ** 2
        return np.asarray(np.minimum(squares, 25).sum(axis=-1) / (2 * MEASURES))


def _overlap(groups: Groups, ones: Array, others: Array) -> Array:
    return np.asarray(groups.total(groups.members[others].T)[ones] > 0)


def _relations(groups: Groups, ones: Array, others: Array) -> Array:
    """Where one part lies from another, and where its nearer tip does. Left and right are alike."""
    tips, centres = groups.tips[ones], groups.centres[others]
    gaps = reach(tips.ravel(), np.ascontiguousarray(groups.clouds[others, ::2])).reshape(len(ones), 2, -1)
    joint = np.where(gaps[:, 0] < gaps[:, 1], tips[:, :1], tips[:, 1:]) - centres
    apart, larger = groups.centres[ones, None] - centres, groups.radii[ones, None] - groups.radii[others]
    return np.stack(
        [np.abs(apart.real), apart.imag, larger, gaps.min(axis=1), joint.imag, np.abs(joint.real)], -1
    )


def _scaled(relations: Array, scale: Array) -> Array:
    scaled = relations / scale[:, None, None]
    scaled[..., 3] = np.sqrt(scaled[..., 3])
    return np.asarray(np.arcsinh(scaled))


def _alone(groups: Groups, ones: Array, scale: Array) -> Array:
    elongation, opening = (
        groups.elongation[ones],
        np.abs(groups.shapes[ones, -1] - groups.shapes[ones, 0]) / 3,
    )
    return np.array([*log(groups.sizes[:, ones] / scale), elongation.real, np.abs(elongation), opening]).T
