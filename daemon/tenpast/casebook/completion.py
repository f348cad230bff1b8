"""Some commands mean something only beside the ink. They are entered with that meaning spelled out."""

import numpy as np
from msgspec.structs import replace

from tenpast.casebook import entries
from tenpast.casebook.filing import Filing
from tenpast.casebook.gathering import setup_of
from tenpast.casebook.results import Results
from tenpast_protocols.errors import FilingError
from tenpast_protocols.ink import Stroke
from tenpast_protocols.setup import CLOCK, Rim

_ROUNDNESS = 0.05


def completed(command: entries.Command, filing: Filing, results: Results) -> entries.Command:
    if not isinstance(command, entries.Split | entries.Correct | entries.Vouch | entries.TraceFace):
        return command
    folio = filing.folio(command.drawing)
    ink = results.gather(folio)

    def ref(stroke: int) -> entries.Ref:
        if stroke >= len(ink.refs):
            raise FilingError(f"there is no stroke {stroke}; the drawing has {len(ink.refs)}")
        return ink.refs[stroke]

    if isinstance(command, entries.Split):
        return replace(command, ref=ref(command.stroke))
    if isinstance(command, entries.Vouch):
        return replace(command, gaps=len(ink.recording.gaps))
    if isinstance(command, entries.TraceFace):
        return replace(command, face=_circle(ink.strokes()))
    mode = setup_of(folio).mode
    recognition = results.recognition(mode)
    if command.kind not in (kinds := (*recognition.kinds, "excluded")):
        raise FilingError(f"in mode {mode}, `kind` is one of {', '.join(kinds)}")
    if command.parts:
        lengths = [length for _, length in ink.lengths()]
        if mode == CLOCK or command.kind == "excluded":
            raise FilingError("that correction takes whole strokes, not `parts`")
        if {stroke for stroke, _, _ in command.parts} != set(command.strokes) or not all(
            ref(stroke) and first < end <= lengths[stroke] for stroke, first, end in command.parts
        ):
            raise FilingError("`parts` must lie within `strokes`, with some of each")
    if command.kind == "numeral" and command.value is None:
        raise FilingError("a numeral needs a `value`")
    refs, named = tuple(map(ref, command.strokes)), set(command.strokes)
    overruled = tuple(each for each in results.reading(folio).symbols if named.intersection(each.strokes))
    return replace(command, refs=refs, mode=mode, model=recognition.model, overruled=overruled)


def _circle(strokes: list[Stroke]) -> Rim:
    points = np.concatenate([np.empty(0), *(stroke.x + 1j * stroke.y for stroke in strokes)])
    if len(points) >= 8:
        offsets = points - points.mean()
        terms = np.column_stack([2 * offsets.real, 2 * offsets.imag, np.ones(len(points))])
        x, y, _ = np.linalg.lstsq(terms, np.abs(offsets) ** 2)[0]
        centre = complex(points.mean()) + complex(x, y)
        radii, quadrants = np.abs(points - centre), np.angle(points - centre) // (np.pi / 2)
        if radii.std() < _ROUNDNESS * radii.mean() and len(set(quadrants)) >= 4:
            return centre.real, centre.imag, float(radii.mean())
    raise FilingError("that drawing is not one circle; trace the printed circle on a sheet with nothing else")
