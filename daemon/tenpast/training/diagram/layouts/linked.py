"""Symbols that links join, as in a family tree."""

from collections.abc import Iterator

import numpy as np

from tenpast.training.diagram.drafts import Draft, Line, draft, word
from tenpast.training.diagram.layouts.layout import Layout
from tenpast.training.simulation.curves import bounds


class Linked(Layout):
    def drafts(self) -> list[Draft]:
        return self.cluttered(list(self._linked()), 1.2)

    def _linked(self) -> Iterator[Draft]:
        """Rows of symbols, each linked to its neighbour or to some in the row above."""
        dice, texts = self.dice, self.description.having("text")
        pitch, named = complex(dice.about(3.6, 0.17), dice.about(4.2, 0.25)), texts and dice.chance(0.4)
        rows: list[list[Draft]] = []
        width, inside = dice.choice((1, 2, 3, 4, 5)), dice.chance(0.6)
        for depth in range(dice.choice((1, 2, 2, 3))):
            rows.append([])
            count = dice.randint(max(width - 1, 1), width + 1)
            for column in range(count):
                place = complex((column - count / 2) * pitch.real, depth * pitch.imag) + dice.offset(0.3)
                turn = 1j ** dice.randrange(4) if self.description.turns else 1
                symbol = self.draft(self.pick(self.description.having("symbol")))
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
        dice, kinds = self.dice, {source.kind, target.kind}
        fitting = [
            kind
            for kind in self.description.having("link")
            if self.shapes[kind].runs in (way, "any", "down" if not dice.chance(0.9) else way)
            and kinds <= set(self.shapes[kind].joins or kinds)
        ]
        if not fitting:
            return []
        kind = self.pick(fitting)
        start, end = _edge(source, target) + dice.offset(0.12), _edge(target, source) + dice.offset(0.12)
        link = draft(dice, kind, self.form(kind), self.looseness / 2)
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


def _edge(symbol: Draft, toward: Draft) -> complex:
    """Where a line from one symbol's middle to another's leaves the first."""
    (middle, span), (goal, _) = bounds([symbol.knots]), bounds([toward.knots])
    way = goal - middle
    spans = np.linalg.norm([2 * way.real / (span.real + 0.1), 2 * way.imag / (span.imag + 0.1)], 3)
    return middle + way / (float(spans) + 1e-9)
