"""A filed drawing's ink, gaps and corrections, gathered from the journals that it points into."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from tenpast.casebook.entries import Correct, Ref
from tenpast.casebook.filing import Corrections, Folio
from tenpast_protocols.ink import Stroke
from tenpast_protocols.journal.sheet import Sheet
from tenpast_protocols.recording import Gap, Recording, Timing
from tenpast_protocols.setup import CLOCK, Setup
from tenpast_protocols.symbols import Symbol

Sheets = Callable[[str], Sheet]
_WORST_FIRST: tuple[Timing, ...] = ("guessed", "arrival", "counted", "pen")


@dataclass
class Gathered:
    """Only strokes that have ended."""

    refs: list[Ref]
    sheets: dict[str, Sheet]
    recording: Recording

    @property
    def first(self) -> Sheet:
        return next(iter(self.sheets.values()))

    def span(self) -> tuple[float, float]:
        """The Unix times of its first sample and its last."""
        delays, traces = self._delays(), ((ref[0], self.sheets[ref[0]].traces[ref[1]]) for ref in self.refs)
        times = [delays[journal] + trace.t[edge] for journal, trace in traces if trace for edge in (0, -1)]
        return self.first.began + min(times, default=0), self.first.began + max(times, default=0)

    def lengths(self) -> list[tuple[Ref, int]]:
        return [(ref, len(self.sheets[ref[0]].traces[ref[1]])) for ref in self.refs]

    def strokes(self, start: int = 0) -> list[Stroke]:
        """With times that run on from one journal to the next."""
        delays, strokes = self._delays(), []
        for journal, index in self.refs[start:]:
            strokes.append(stroke := self.sheets[journal].traces[index].to_stroke())
            stroke.t = None if stroke.t is None else stroke.t + delays[journal]
        return strokes

    def _delays(self) -> dict[str, float]:
        delays, ended, first = {}, 0.0, self.first
        for journal, sheet in self.sheets.items():
            by_pen = sheet.origin - first.origin
            same_clock = sheet.timing == first.timing == "pen" and sheet.device == first.device
            delays[journal] = (
                by_pen if same_clock and by_pen >= ended else max(sheet.began - first.began, ended)
            )
            ended = delays[journal] + sheet.last_t
        return delays


def gather(folio: Folio, sheet_of: Sheets) -> Gathered:
    sheets = {part.journal: sheet_of(part.journal) for part in folio.parts}
    refs: list[Ref] = []
    gaps: list[Gap] = []
    for journal, start, end in folio.parts:
        sheet = sheets[journal]
        last = sheet.finished if end is None else min(end, sheet.finished)
        # A gap between two strokes, where a drawing was split, counts against both halves.
        own = (gap for gap in sheet.recording().gaps if (start, 0) <= (gap.stroke, gap.offset))
        gaps += [
            replace(gap, stroke=gap.stroke - start + len(refs))
            for gap in own
            if end is None or (gap.stroke, gap.offset) <= (end, 0)
        ]
        if len(sheet.traces) < (end or start + 1):
            gaps.append(Gap(len(refs), 0, "journal"))
        refs += [(journal, index) for index in range(start, last)]
    timing = min((sheet.timing for sheet in sheets.values()), key=_WORST_FIRST.index)
    return Gathered(
        refs, sheets, Recording(timing, any(each.amended for each in sheets.values()), tuple(gaps))
    )


def setup_of(folio: Folio) -> Setup:
    """A test's outcome tells how its last drawing ended. The one before was completed."""
    if not (test := folio.test):
        return Setup(attempt=folio.attempt, vouched=folio.vouched, mode=folio.mode)
    outcome = test.outcome and (test.outcome if folio.condition == test.condition else "completed")
    return Setup(test.form, attempt=folio.attempt, outcome=outcome, vouched=folio.vouched)


def corrected(setup: Setup, corrections: Corrections, refs: Sequence[Ref]) -> Setup:
    """Ink goes by the latest correction to name it, if that was made in the same mode."""
    claims: dict[str, tuple[Correct, list[int]]] = {}
    for place, ref in enumerate(refs):
        for entry in corrections.get(ref, ()):
            if entry.mode == setup.mode:
                claims.setdefault(entry.change, (entry, []))[1].append(place)
    held = [symbol for entry, own in claims.values() for symbol in _symbols(entry, tuple(own), refs)]
    excluded = [place for entry, own in claims.values() if entry.kind == "excluded" for place in own]
    return replace(setup, held=tuple(held), excluded=tuple(sorted(excluded)))


def _symbols(entry: Correct, strokes: tuple[int, ...], refs: Sequence[Ref]) -> list[Symbol]:
    match entry.kind:
        case "excluded":
            return []
        case _ if entry.mode != CLOCK:
            parts = tuple((place, *span) for place in strokes for span in entry.spans(refs[place]))
            return [Symbol(entry.kind, strokes, parts=parts or None)]
        case "hand" if entry.hand == "both":
            return [
                Symbol("hand", strokes, hand=hand, replaced=entry.replaced) for hand in ("hour", "minute")
            ]
        case "hand":
            return [
                Symbol("hand", strokes, hand=entry.hand, points_at=entry.points_at, replaced=entry.replaced)
            ]
    value = entry.value if entry.kind == "numeral" else None
    return [Symbol(entry.kind, strokes, value, replaced=entry.replaced)]
