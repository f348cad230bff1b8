"""Reading one numeral by itself, with no clock around it."""

from collections.abc import Sequence

import numpy as np

from tenpast.clock.glyphs import read_glyphs
from tenpast.clock.model import ClockModel
from tenpast.clock.pose import Pose
from tenpast.clock.records import MAX_MEMBERS
from tenpast.clock.sheet import Sheet
from tenpast.clock.slices import add_slice
from tenpast.geometry.jit import Records, kernel
from tenpast.geometry.network import Packed
from tenpast.geometry.numbers import likeliest
from tenpast_protocols.errors import InkError
from tenpast_protocols.ink import Stroke


def read_numeral(strokes: Sequence[Stroke], model: ClockModel | None = None) -> tuple[int, float]:
    """What some upright ink says, from 0 to 24, and how surely, given that it is a numeral."""
    inked = [stroke for stroke in strokes if len(stroke)]
    if not 0 < len(inked) <= MAX_MEMBERS:
        raise InkError(f"a numeral has 1 to {MAX_MEMBERS} strokes, not {len(inked)}")
    sheet = Sheet(len(inked), Pose())
    for stroke in inked:
        sheet.place(stroke)
    return _read(sheet.ink.traces, sheet.ink.slices, (model or ClockModel.load()).networks["glyphs"].packed)


@kernel
def _read(traces: Records, slices: Records, glyphs: Packed) -> tuple[int, float]:
    whole = slices[:1]
    for member in range(1, len(traces)):
        add_slice(traces, whole, np.int64(0), member)
    read_glyphs(traces, whole, np.bool_(False), glyphs)
    value = likeliest(whole[0].values)
    return value, whole[0].values[value]
