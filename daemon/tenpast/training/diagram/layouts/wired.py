"""Symbols that wires join, as in a circuit."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tenpast.training.diagram.drafts import Draft, Line, swing
from tenpast.training.diagram.layouts.layout import Layout


class Wired(Layout):
    def drafts(self) -> list[Draft]:
        return self.cluttered(list(self._wired()), 1.2)

    def _wired(self) -> Iterator[Draft]:
        """A walk over a grid, with symbols along its edges and hanging from its corners."""
        dice, wire = self.dice, self.description.having("wire")[0]
        terminals = {kind: len(form.ends) for kind, form in self.habits.items()}
        inline = [kind for kind in self.description.having("symbol") if terminals[kind] != 1]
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
                yield from self._branch(wire, [*kinds, self.pick(pendant)], start, end)
            else:
                count = dice.weighted({0: 0.3 * (len(edges) > 1), 1: 0.6, 2: 0.1})
                yield from self._branch(wire, self._series(inline, count), start, end)
                here += step

    def _series(self, choices: list[str], count: int) -> list[str]:
        kinds = [self.pick(choices) for _ in range(count if choices else 0)]
        return kinds * 2 if len(kinds) == 1 and self.dice.chance(self.shapes[kinds[0]].repeats) else kinds

    def _branch(self, wire: str, kinds: list[str], start: complex, end: complex) -> Iterator[Draft]:
        """Symbols in series. One with a single terminal comes last, and ends the branch."""
        dice, heading, pen = self.dice, (end - start) / abs(end - start), start
        symbols = [self.draft(kind) for kind in kinds]
        pendant = symbols.pop() if symbols and len(symbols[-1].terminals) == 1 else None
        pitch = abs(end - start) / max(len(symbols), 1)
        if len(symbols) == 2 and kinds[0] == kinds[1] and dice.chance(0.8):
            symbols = [symbols[0], symbols[0].moved(dice.about(1, 0.1) * swing(dice, self.shapes[kinds[0]]))]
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


def _elbow(start: complex, end: complex, heading: complex) -> Line:
    corner = start + heading * ((end - start) / heading).real
    askew = abs(corner - end) > 0.5 and abs(corner - start) > 0.3
    return Line(np.array([start, corner, end] if askew else [start, end]))
