"""Tenpast labels every stroke of a Clock Drawing Test as it is drawn."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tenpast.assessment.engine import ClockEngine, warm_up
    from tenpast.client import Client
    from tenpast.clock.engine import Circle
    from tenpast.clock.model import ClockModel
    from tenpast.clock.numeral import read_numeral
    from tenpast.sketch.diagram.engine import DiagramEngine
    from tenpast.sketch.gesture.engine import GestureEngine
    from tenpast.sketch.gesture.model import GestureModel
    from tenpast.sketch.shapes.engine import ShapeEngine
    from tenpast.sketch.shapes.model import ShapeModel
    from tenpast_protocols.errors import TenpastError
    from tenpast_protocols.ink import Drawing, Stroke
    from tenpast_protocols.symbols import Reading, Symbol

__all__ = [
    "Circle",
    "Client",
    "ClockEngine",
    "ClockModel",
    "DiagramEngine",
    "Drawing",
    "GestureEngine",
    "GestureModel",
    "Reading",
    "ShapeEngine",
    "ShapeModel",
    "Stroke",
    "Symbol",
    "TenpastError",
    "read_numeral",
    "warm_up",
]

# Names load on first use, so that a subscriber or `--help` never waits for Numba.
_HOMES = {
    "Circle": "tenpast.clock.engine",
    "Client": "tenpast.client",
    "ClockEngine": "tenpast.assessment.engine",
    "ClockModel": "tenpast.clock.model",
    "DiagramEngine": "tenpast.sketch.diagram.engine",
    "Drawing": "tenpast_protocols.ink",
    "GestureEngine": "tenpast.sketch.gesture.engine",
    "GestureModel": "tenpast.sketch.gesture.model",
    "Reading": "tenpast_protocols.symbols",
    "ShapeEngine": "tenpast.sketch.shapes.engine",
    "ShapeModel": "tenpast.sketch.shapes.model",
    "Stroke": "tenpast_protocols.ink",
    "Symbol": "tenpast_protocols.symbols",
    "TenpastError": "tenpast_protocols.errors",
    "read_numeral": "tenpast.clock.numeral",
    "warm_up": "tenpast.assessment.engine",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tenpast' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return __all__
