"""A drawing as the bus tells of it. docs/bus.md is the specification."""

from msgspec import Raw

from tenpast_protocols.bus import Message, pack
from tenpast_protocols.journal.records import Ink
from tenpast_protocols.journal.sheet import Sheet
from tenpast_protocols.symbols import Reading, Symbol


def ink_message(ink: Ink, recorded: bool, earlier: bool) -> Message:
    return {
        "drawing": ink.drawing,
        "stroke": ink.stroke,
        "offset": ink.offset,
        "x": ink.x,
        "y": ink.y,
        "t": ink.t,
        "p": ink.p,
        "recorded": recorded,
        "recovered": ink.recovered,
        "earlier": earlier,
    }


def snapshot_of(sheet: Sheet, labels: Message | None) -> Message:
    return {
        "drawing": sheet.id,
        "mode": sheet.setup.mode,
        "strokes": [{name: getattr(trace, name).tolist() for name in "xytp"} for trace in sheet.traces],
        "recording": sheet.recording(),
        "labels": labels if labels and labels["drawing"] == sheet.id else None,
    }


class ReadingPacker:
    """Gives a reading's fields. A symbol that was in the last one, the very same, is not packed again."""

    def __init__(self) -> None:
        self._frames: dict[int, tuple[Symbol, Raw]] = {}

    def __call__(self, reading: Reading) -> Message:
        known, self._frames = self._frames, {}
        for symbol in reading.symbols:
            self._frames[id(symbol)] = known.get(id(symbol)) or (symbol, Raw(pack(symbol.to_json())))
        symbols = [self._frames[id(symbol)][1] for symbol in reading.symbols]
        return Reading(0, (), reading.quarter_turns, reading.connections).to_json() | {"symbols": symbols}
