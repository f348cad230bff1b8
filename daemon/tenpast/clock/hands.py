"""Telling hands apart. Each is a ray from the hub with ink along it, however many strokes drew it."""

import numpy as np

from tenpast.clock.records import POINTS
from tenpast.geometry.jit import Array, Record, Records, inner, kernel
from tenpast.geometry.numbers import TINY, clip, norm, unit
from tenpast.geometry.polyline import point_at

MAX_HANDS = 12
_SHORTEST = 0.16  # in radii
_SHAFT_BINS = 8


@kernel
def find_hands(traces: Records, strokes: Array, dots: Array, dials: Records) -> tuple[complex, Array, Array]:
    """The hub, each hand as a vector from it in radii, and which of `strokes` draw each hand."""
    dial = dials[0]
    hub = _hub(traces, strokes, dots, dial)
    points = np.empty((len(strokes), POINTS), np.complex128)
    for s in range(len(strokes)):
        trace = traces[strokes[s]]
        for i in range(POINTS):
            points[s, i] = (point_at(trace.x, trace.y, i) - hub) / dial.radius
    tips = _tips(points)
    drawn = np.zeros((len(tips), len(strokes)), np.bool_)
    for s in range(len(strokes)):
        _assign(points[s], tips, drawn, s)
    for hand in range(len(tips)):
        heading = unit(tips[hand])
        for s in range(len(strokes)):
            for i in range(POINTS if drawn[hand, s] else 0):
                place = points[s, i] * heading.conjugate()
                if place.real > norm(tips[hand]) and abs(place.imag) < 0.25 * place.real:
                    tips[hand] = place.real * heading
    return hub, tips, drawn


@inner
def _hub(traces: Records, strokes: Array, dots: Array, dial: Record) -> complex:
    """A centre dot if there is one, or else the end or corner of a shaft nearest the centre."""
    hub, least = dial.centre, 0.5
    for dot in dots:
        cost = norm(traces[dot].middle - dial.centre) / dial.radius - 0.55
        if cost < least:
            hub, least = traces[dot].middle, cost
    for stroke in strokes:
        trace = traces[stroke]
        for i in range(POINTS if trace.size > _SHORTEST * dial.radius else 0):
            point = point_at(trace.x, trace.y, i)
            arriving, leaving = (
                point - point_at(trace.x, trace.y, i - 4),
                point_at(trace.x, trace.y, i + 4) - point,
            )
            sharpness = clip(1.5 * (1 - (unit(leaving) * unit(arriving).conjugate()).real), 0.0, 1.0)
            cost = norm(point - dial.centre) / dial.radius - 0.3 * sharpness
            if cost < least:
                hub, least = point, cost
    return complex(hub)


@inner
def _tips(points: Array) -> Array:
    """Take the furthest unclaimed point, again and again. It is a tip if a shaft of its own leads to it."""
    claimed, tips, count = np.zeros(points.shape, np.bool_), np.empty(MAX_HANDS, np.complex128), 0
    _set_heads_aside(points, claimed)
    for _ in range(3 * MAX_HANDS):
        tip = 0j
        for s in range(len(points)):
            for i in range(POINTS):
                tip = points[s, i] if not claimed[s, i] and norm(points[s, i]) > norm(tip) else tip
        reach = norm(tip)
        if count == MAX_HANDS or (count and reach < _SHORTEST):
            break
        inked = 0
        for s in range(len(points)):
            for i in range(POINTS):
                place = points[s, i] * unit(tip).conjugate()
                if not claimed[s, i] and place.real > 0 and abs(place.imag) < 0.045 + 0.15 * place.real:
                    inked |= 1 << min(int(place.real / reach * _SHAFT_BINS), _SHAFT_BINS - 1)
                    # A barb leaves alone the ink further in, which may be a shorter hand's.
                    claimed[s, i] = place.real > 0.7 * reach
        shaft = 0
        for bit in range(_SHAFT_BINS):
            shaft += (inked >> bit) & 1
        if count == 0 or (2 * shaft >= _SHAFT_BINS and not _is_tail(tip, tips[:count])):
            tips[count] = tip
            count += 1
            _claim(points, tip, claimed)
    return tips[:count]


@inner
def _set_heads_aside(points: Array, claimed: Array) -> None:
    """Only strokes that run outwards give a direction, unless there are none."""
    shafts = 0
    for s in range(len(points)):
        nearest, furthest = 1e9, 0.0
        for i in range(POINTS):
            nearest, furthest = min(nearest, norm(points[s, i])), max(furthest, norm(points[s, i]))
        shaft = nearest < 0.55 * furthest and furthest > _SHORTEST
        shafts += shaft
        for i in range(POINTS):
            claimed[s, i] = not shaft
    for s in range(0 if shafts else len(points)):
        for i in range(POINTS):
            claimed[s, i] = False


@inner
def _claim(points: Array, tip: complex, claimed: Array) -> None:
    for s in range(len(points)):
        for i in range(POINTS):
            claimed[s, i] |= _distance(points[s, i], tip) < 0.045 + 0.15 * norm(points[s, i])


@inner
def _is_tail(tip: complex, tips: Array) -> bool:
    tail = False
    for longer in tips:
        tail |= norm(unit(tip) + unit(longer)) < 0.35 and norm(tip) < 0.36 * norm(longer)
    return tail


@inner
def _distance(point: complex, tip: complex) -> float:
    along = clip((point * tip.conjugate()).real / (norm(tip) ** 2 + TINY), 0.0, 1.0)
    return norm(point - along * tip)


@inner
def _assign(points: Array, tips: Array, drawn: Array, stroke: int) -> None:
    """A stroke belongs to the hand nearest most of it, and to one other if it runs that one's length."""
    mass, furthest, nearest = np.zeros(len(tips)), np.zeros(len(tips)), np.zeros(len(tips))
    for point in points:
        hand = 0
        for other in range(len(tips)):
            hand = other if _distance(point, tips[other]) < _distance(point, tips[hand]) else hand
        nearest[hand] = min(nearest[hand], norm(point)) if mass[hand] else norm(point)
        furthest[hand] = max(furthest[hand], norm(point))
        mass[hand] += norm(point) + 0.01
    main = 0
    for hand in range(len(tips)):
        main = hand if mass[hand] > mass[main] else main
    second = main
    for hand in range(len(tips)):
        if second == main and furthest[hand] - nearest[hand] > 0.55 * norm(tips[hand]):
            second = hand
    drawn[main, stroke] = drawn[second, stroke] = True
