"""Pages of drafts, in the order of drawing: wired together, linked in rows, or as figures."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tenpast.sketch.diagram.description import OTHER, Description, Form, Shape
from tenpast.training.diagram.drafts import Draft, Line, doodle, draft, stretch, swing, word
from tenpast.training.simulation.curves import bounds, warped
from tenpast.training.simulation.dice import Dice


class Layout:
    """One person's page."""

    def __init__(self, dice: Dice, description: Description) -> None:
        self._dice, self._description, self._shapes = dice, description, description.shapes
        self._looseness = dice.about(0.085, 0.35)
        self._habits = {kind: dice.choice(shape.forms) for kind, shape in self._shapes.items() if shape.forms}

    def drafts(self) -> list[Draft]:
        if self._description.figure:
            return self._figures()
        drafts = list(self._wired() if self._description.having("wire") else self._linked())
        return self._cluttered(drafts, 1.2)

    def _form(self, kind: str) -> Form:
        return self._habits[kind] if self._dice.chance(0.6) else self._dice.choice(self._shapes[kind].forms)

    def _draft(self, kind: str) -> Draft:
        dice, shape = self._dice, self._shapes[kind]
        squeeze = stretch(dice, shape)
        if self._description.turns:
            squeeze = complex(squeeze.real * dice.sign(), squeeze.imag * dice.sign())
        plain = draft(dice, kind, self._form(kind), self._looseness)
        return plain.moved(swing(dice, shape) * dice.about(1, 0.2), mirror=squeeze)

    def _pick(self, kinds: list[str]) -> str:
        return self._dice.weighted({kind: self._shapes[kind].frequency for kind in kinds})

    def _wired(self) -> Iterator[Draft]:
        """A walk over a grid, with symbols along its edges and hanging from its corners."""
        dice, wire = self._dice, self._description.having("wire")[0]
        terminals = {kind: len(form.ends) for kind, form in self._habits.items()}
        inline = [kind for kind in self._description.having("symbol") if terminals[kind] != 1]
        pendant = [kind for kind, count in terminals.items() if count == 1]
        pitch, tilt = dice.about(5.2, 0.2), np.exp(0.25j * np.pi * dice.chance(0.15))
        corners, edges, here = {0j: 0j}, set(), 0j
        for _ in range(dice.choice((1, 6, 12, 16, 20, 24))):
            here = here if dice.chance(0.75) else dice.choice(list(corners))
            step = dice.weighted({1: 3, 1j: 3, -1: 1.5, -1j: 1.5, 1 + 1j: 0.15, 1 - 1j: 0.15})
            if here + step / 2 in edges or abs(here + step - 1 - 0.5j) > 2.2:
                continue
            edges.add(here + step / 2)
            start = corners[here]
            end = corners.setdefault(here + step, (here + step) * pitch * tilt + dice.offset(0.3))
            if pendant and here + step == list(corners)[-1] and dice.chance(0.28):
                del corners[here + step]
                kinds = self._series(inline, int(dice.chance(0.4)))
                end = start + (end - start) * (dice.uniform(0.6, 0.9) if kinds else 0.5)
                yield from self._branch(wire, [*kinds, self._pick(pendant)], start, end)
            else:
                count = dice.weighted({0: 0.3 * (len(edges) > 1), 1: 0.6, 2: 0.1})
                yield from self._branch(wire, self._series(inline, count), start, end)
                here += step

    def _series(self, choices: list[str], count: int) -> list[str]:
        kinds = [self._pick(choices) for _ in range(count if choices else 0)]
        return kinds * 2 if len(kinds) == 1 and self._dice.chance(self._shapes[kinds[0]].repeats) else kinds

    def _branch(self, wire: str, kinds: list[str], start: complex, end: complex) -> Iterator[Draft]:
        """Symbols in series. One with a single terminal comes last, and ends the branch."""
        dice, heading, pen = self._dice, (end - start) / abs(end - start), start
        symbols = [self._draft(kind) for kind in kinds]
        pendant = symbols.pop() if symbols and len(symbols[-1].terminals) == 1 else None
        pitch = abs(end - start) / max(len(symbols), 1)
        if len(symbols) == 2 and kinds[0] == kinds[1] and dice.chance(0.8):
            symbols = [symbols[0], symbols[0].moved(dice.about(1, 0.1) * swing(dice, self._shapes[kinds[0]]))]
            pitch = float(np.ptp(symbols[0].knots.real)) * dice.uniform(1.2, 1.8)
        for nth, symbol in enumerate(symbols):
            along = pitch * (nth - (len(symbols) - 1) / 2) + dice.gauss(0, 0.03 * pitch)
            middle = (start + end) / 2 + heading * along
            symbol = symbol.moved(heading / len(symbols) ** 0.4, middle)
            ends = symbol.terminals[:2] or (middle - heading, middle + heading)
            entry, out = sorted(ends, key=lambda terminal: (terminal / heading).real)
            if len(symbol.lines) == 1 and abs(symbol.knots[0] - out) < abs(symbol.knots[0] - entry):
                symbol = replace(symbol, lines=[symbol.lines[0].reversed()])
            if not nth or abs(entry - pen) > 1 or len(symbol.lines) == 1:
                yield Draft(wire, [_elbow(pen, entry, heading)])
            yield symbol
            for third in symbol.terminals[2:]:
                away = 1j * heading * np.sign(((third - entry) / heading).imag) * dice.uniform(1, 3)
                yield Draft(wire, [Line(np.array([third + away, third]))])
            pen = out
        end = pen + heading * max(((end - pen) / heading).real, 0.6) if pendant else end
        onward = _elbow(end, pen, heading)
        yield Draft(wire, [onward if dice.chance(0.1) else onward.reversed()])
        if pendant:
            pendant = pendant.moved(1, -pendant.terminals[0])
            facing = heading * np.sign(pendant.knots.mean().real + 1e-9)
            yield pendant.moved(facing, end + heading * abs(dice.gauss(0, 0.25)))

    def _linked(self) -> Iterator[Draft]:
        """Rows of symbols, each linked to its neighbour or to some in the row above."""
        dice, texts = self._dice, self._description.having("text")
        pitch, named = complex(dice.about(3.6, 0.17), dice.about(4.2, 0.25)), texts and dice.chance(0.4)
        rows: list[list[Draft]] = []
        width, inside = dice.choice((1, 2, 3, 4, 5)), dice.chance(0.6)
        for depth in range(dice.choice((1, 2, 2, 3))):
            rows.append([])
            count = dice.randint(max(width - 1, 1), width + 1)
            for column in range(count):
                place = complex((column - count / 2) * pitch.real, depth * pitch.imag) + dice.offset(0.3)
                turn = 1j ** dice.randrange(4) if self._description.turns else 1
                symbol = self._draft(self._pick(self._description.having("symbol")))
                symbol = symbol.moved(turn * dice.about(0.9, 0.15), place)
                own = [symbol]
                if named:
                    name = word(dice, texts[0])
                    size = min(dice.about(0.6, 0.25), 1.9 / bounds([name.knots])[1].real + 0.1)
                    aside = 0 if inside else 1.4 * dice.choice((1j, -1j, -1.3))
                    own.append(name.moved(size, place + aside))
                if rows[-1] and dice.chance(0.5):
                    own += self._link(rows[-1][-1], symbol, "across")
                above = dice.sample(rows[-2], min(len(rows[-2]), dice.randint(1, 2))) if depth else []
                links = [link for parent in above for link in self._link(parent, symbol, "down")]
                yield from links + own if dice.chance(0.4) else own + links
                rows[-1].append(symbol)

    def _link(self, source: Draft, target: Draft, way: str) -> list[Draft]:
        """A link that runs down is sometimes drawn across."""
        dice, kinds = self._dice, {source.kind, target.kind}
        fitting = [
            kind
            for kind in self._description.having("link")
            if self._shapes[kind].runs in (way, "any", "down" if not dice.chance(0.9) else way)
            and kinds <= set(self._shapes[kind].joins or kinds)
        ]
        if not fitting:
            return []
        kind = self._pick(fitting)
        start, end = _edge(source, target) + dice.offset(0.12), _edge(target, source) + dice.offset(0.12)
        link = draft(dice, kind, self._form(kind), self._looseness / 2)
        length, size = abs(end - start) + 0.01, min(dice.about(1, 0.3), abs(end - start) / 1.2 + 0.01)
        bow = dice.gauss(0, 0.07) * length if dice.chance(0.5) and way == "down" else 0
        # Heads and tails keep their size, unless the form has ink all along it.
        plain = not ((link.knots.real > 0.55) & (link.knots.real < 1.35)).any()
        stops = (
            [-size, 0.5 * size, length - 0.6 * size, length + size]
            if plain
            else length * np.array([-0.5, 0.25, 0.7, 1.5])
        )
        lines = []
        for line in link.lines:
            knots = np.interp(line.knots.real, [-1, 0.5, 1.4, 3], stops) + 1j * size * line.knots.imag
            lines.append(Line(knots, line.smooth, bow))
        return [Draft(kind, lines).moved((end - start) / length, start)]

    def _figures(self) -> list[Draft]:
        dice, drafts = self._dice, []
        for place in (0, *dice.sample((1, -1, 1j, -1j, 1 + 1j), dice.weighted({0: 0.8, 1: 0.1, 2: 0.1}))):
            kinds = self._description.having("symbol")
            kinds = [
                kind
                for kind in kinds
                if self._shapes[kind].mandatory or dice.chance(self._shapes[kind].frequency)
            ]
            if dice.chance(0.4):
                kinds.sort(key=lambda kind: self._part_top(kind) + dice.gauss(0, 0.3))
            parts = [part for kind in kinds for part in self._parts(kind, self._shapes[kind])]
            curves = iter(warped(dice, [line.knots for part in parts for line in part.lines], 0.02))
            parts = [replace(p, lines=[replace(line, knots=next(curves)) for line in p.lines]) for p in parts]
            spin = dice.about(1, 0.15) * np.exp(1j * dice.gauss(0, 0.09 if dice.chance(0.85) else 0.3))
            squeeze = complex(dice.about(1, 0.13) * dice.sign(), 1)
            span = bounds([part.knots for part in parts])[1] * dice.uniform(1.05, 1.7)
            offset = complex(place.real * span.real, place.imag * span.imag) + dice.offset(0.1)
            drafts += [part.moved(spin, offset, squeeze) for part in parts]
        return self._cluttered(drafts, 0.7)

    def _part_top(self, kind: str) -> float:
        return min(float(part.knots().imag.min()) for part in self._habits[kind].drawn.values())

    def _parts(self, kind: str, shape: Shape) -> Iterator[Draft]:
        """A pair is mirrored. A limb swings about where it begins, and other parts about their middle."""
        dice, form, squeeze = self._dice, self._form(kind), stretch(self._dice, shape)
        shift = complex(dice.gauss(0, shape.shift[0]), dice.gauss(0, shape.shift[1]))
        turn = swing(dice, shape)
        jointed = self._description.split == "junctions" and shape.count == 2
        for side in (1, -1)[: shape.count]:
            part = draft(dice, kind, form, self._looseness * 0.8)
            pivot = part.knots[0] if jointed else part.knots.mean()
            spin = turn * dice.about(1, shape.stretch / 2)
            yield part.moved(1, -pivot).moved(spin, pivot + shift, squeeze).moved(1, mirror=complex(side, 1))
            if dice.chance(0.5):
                turn, form = swing(dice, shape), self._form(kind) if jointed else form

    def _cluttered(self, drafts: list[Draft], size: float) -> list[Draft]:
        """Strew clutter over the page, at any time."""
        dice = self._dice
        middle, span = bounds([each.knots for each in drafts]) if drafts else (0j, 0j)
        for kind in self._description.having("clutter") if drafts else [OTHER]:
            shape = self._shapes[kind]
            for _ in range(max(int(dice.uniform(0, 2 * shape.frequency) + dice.random()), not drafts)):
                stray = self._draft(kind) if shape.forms and dice.chance(0.7) else doodle(dice, kind)
                place = middle + complex(
                    (span.real + 1) * dice.uniform(-0.7, 0.7), span.imag * dice.uniform(-0.6, 0.6)
                )
                drafts.insert(dice.randint(0, len(drafts)), stray.moved(dice.about(size, 0.4), place))
        return drafts


def _elbow(start: complex, end: complex, heading: complex) -> Line:
    corner = start + heading * ((end - start) / heading).real
    askew = abs(corner - end) > 0.5 and abs(corner - start) > 0.3
    return Line(np.array([start, corner, end] if askew else [start, end]))


def _edge(symbol: Draft, toward: Draft) -> complex:
    """Where a line from one symbol's middle to another's leaves the first."""
    (middle, span), (goal, _) = bounds([symbol.knots]), bounds([toward.knots])
    way = goal - middle
    spans = np.linalg.norm([2 * way.real / (span.real + 0.1), 2 * way.imag / (span.imag + 0.1)], 3)
    return middle + way / (float(spans) + 1e-9)
