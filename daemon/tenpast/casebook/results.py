"""A test's result, read afresh from its journals or as it was signed. The daemon and `report` share this."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from typing import cast

import msgspec

from tenpast.casebook import signed
from tenpast.casebook.casebook import Casebook
from tenpast.casebook.entries import CONDITIONS, Ref
from tenpast.casebook.filing import Folio, Test
from tenpast.casebook.gathering import Gathered, Sheets, corrected, gather, setup_of
from tenpast.casebook.notes import remarks_on, remarks_without_ink
from tenpast.recognizer import Assessor, Recognition, Recognizer, load_mode
from tenpast.speech.alignment import align
from tenpast_protocols.files.ink_json import channels
from tenpast_protocols.setup import CLOCK, Form, Setup
from tenpast_protocols.symbols import Json, Reading

SOFTWARE = version("tenpast")
_KEPT = 6


@dataclass
class _Work:
    """A recognizer part of the way through a drawing, and the last thing that it said."""

    form: Form
    recognition: Recognition[Recognizer]
    recognizer: Recognizer
    fed: list[tuple[Ref, int]] = field(default_factory=list)
    asked: object = None
    reading: Reading = field(default_factory=lambda: Reading(0, ()))
    assessment: Json = field(default_factory=dict)


class Results:
    def __init__(
        self,
        book: Casebook,
        sheet_of: Sheets,
        recognition: Recognition[Assessor],
        other_modes: Callable[[str], Recognition[Recognizer]] | None = None,
    ) -> None:
        self._book, self._sheet_of, self._recognition = book, sheet_of, recognition
        self._other_modes = other_modes or cache(load_mode)
        self._work: OrderedDict[str, _Work] = OrderedDict()

    def recognition(self, mode: str) -> Recognition[Recognizer]:
        return self._recognition if mode == CLOCK else self._other_modes(mode)

    def forget(self) -> None:
        self._work.clear()

    def gather(self, folio: Folio) -> Gathered:
        return gather(folio, self._sheet_of)

    def reading(self, folio: Folio) -> Reading:
        return self._read(folio, self.gather(folio)).reading

    def read_ahead(self, folio: Folio) -> Iterator[None]:
        """Read a drawing stroke by stroke, so that a slow mode can take turns with live ink."""
        gathered, setup = self.gather(folio), setup_of(folio)
        lengths = gathered.lengths()
        work = self._take(folio, setup, lengths)
        for stroke in gathered.strokes(len(work.fed)):
            work.recognizer.extend([stroke])
            yield
        work.fed = lengths
        self._put_back(folio, work)

    def drawing(self, folio: Folio, ink: bool = True) -> Json:
        gathered = self.gather(folio)
        work, device, last = self._read(folio, gathered), gathered.first.device, folio.parts[-1]
        remarks = remarks_on(folio, self._sheet_of)
        return {
            "id": folio.id,
            "began": folio.began,
            "parts": [list(part) for part in folio.parts],
            "next": None if last.end is not None else [last.journal, gathered.sheets[last.journal].finished],
            "pen_type": device.model if device else None,
            "units": gathered.first.units,
            "recording": msgspec.to_builtins(gathered.recording),
            "vouched": 0 < len(gathered.recording.gaps) <= folio.vouched,
            "printed_face": work.form.face,
            **work.reading.to_json(),
            **work.assessment,
            **({"notes": align(remarks, gathered.strokes(), work.reading.symbols)} if remarks else {}),
            **({"strokes": [channels(stroke) for stroke in gathered.strokes()]} if ink else {}),
        }

    def draft(self, test: Test, ink: bool = True) -> Json:
        """As it reads now. `version` is null unless that is just what was last signed."""
        drawings: Json = {name: self.drawing(folio, ink) for name, folio in sorted(test.drawings.items())}
        if test.outcome in ("refused", "gave_up") and test.condition not in drawings:
            drawings[test.condition] = self._blank(test)
        result = summary(test) | {
            "pen": self._book.pen,
            "software": SOFTWARE,
            "model": self._recognition.model,
        }
        if remarks := remarks_without_ink(test):
            result["notes"] = align(remarks, (), ())
        digest = _digest(result, drawings)
        unchanged = bool(test.signed) and test.signed[-1].digest == digest
        return result | {
            "drawings": drawings,
            "digest": digest,
            "version": len(test.signed) if unchanged else None,
        }

    def result(self, test: Test, number: int | None = None) -> Json:
        """A signed version, by default the latest. With none, the draft."""
        if number is None and not test.signed:
            return self.draft(test)
        return signed_version(self._book, test, number)

    def examples(self, mode: str = CLOCK) -> Iterator[Json]:
        """Corrected drawings as ink JSON, each correction beside what it overruled. No one is named."""
        filing = self._book.filing
        journals = {journal for journal, _ in filing.corrections}
        for folio in (f for f in filing.folios.values() if any(part.journal in journals for part in f.parts)):
            made = (entry for ref in self.gather(folio).refs for entry in filing.corrections.get(ref, ()))
            if corrections := {
                entry.change: entry for entry in made if entry.mode == mode == setup_of(folio).mode
            }:
                drawing = self.drawing(folio)
                yield {name: drawing[name] for name in ("id", "units", "recording", "strokes", "symbols")} | {
                    "overruled": [
                        {"model": entry.model, **symbol.to_json()}
                        for entry in corrections.values()
                        for symbol in entry.overruled
                    ]
                }

    def _blank(self, test: Test) -> Json:
        """A refusal is a result too."""
        recognizer = self._recognition.new_recognizer(test.form)
        recognizer.finish(test.outcome)
        nothing: Json = dict.fromkeys(("id", "pen_type", "units", "recording"))
        empty: Json = {"parts": [], "strokes": [], "symbols": [], "quarter_turns": 0}
        return nothing | empty | {"printed_face": test.form.face} | recognizer.assessment()

    def _read(self, folio: Folio, gathered: Gathered) -> _Work:
        setup, lengths = (
            corrected(setup_of(folio), self._book.filing.corrections, gathered.refs),
            gathered.lengths(),
        )
        work = self._take(folio, setup, lengths)
        recognition = work.recognition
        finished = _is_finished(folio, gathered)
        if work.asked != (asked := (setup, len(lengths), gathered.recording, finished)):
            recognizer = work.recognizer
            if assessor := cast(Assessor, recognizer) if setup.mode == CLOCK else None:
                assessor.units, assessor.recording = gathered.first.units, gathered.recording.given(setup)
            recognizer.extend(gathered.strokes(len(work.fed)))
            work.reading = recognizer.hold(setup.held, setup.excluded)
            if finished:
                work.reading = assessor.finish(setup.outcome) if assessor else recognizer.finish()
            # A clock's fields stay as they were, since signed results are compared by their digests.
            about_mode = {
                "mode": setup.mode,
                "kinds": recognition.kinds,
                "teachable": bool(recognition.taught),
            }
            work.assessment = assessor.assessment(setup.attempt) if assessor else about_mode
            work.fed, work.asked = lengths, asked
        self._put_back(folio, work)
        return work

    def _take(self, folio: Folio, setup: Setup, lengths: list[tuple[Ref, int]]) -> _Work:
        """Out of the cache while it is being changed, so that a failure leaves nothing half done."""
        work, recognition = self._work.pop(folio.id, None), self.recognition(setup.mode)
        if work and (work.form, work.recognition, work.fed) == (
            setup.form,
            recognition,
            lengths[: len(work.fed)],
        ):
            return work
        return _Work(setup.form, recognition, recognition.new_recognizer(setup.form))

    def _put_back(self, folio: Folio, work: _Work) -> None:
        self._work[folio.id] = work
        if len(self._work) > _KEPT:
            self._work.popitem(last=False)


def signed_version(book: Casebook, test: Test, number: int | None = None) -> Json:
    """By default the latest. It needs no recognizer."""
    return signed.read(book.path, test, number) | {"signed": summary(test)["signed"]}


def summary(test: Test) -> Json:
    return {
        "test": test.id,
        "participant": test.participant,
        "visit": test.visit,
        "target": test.form.target,
        "printed": test.form.printed,
        "face": test.form.face,
        "began": test.began,
        "finished": test.finished,
        "outcome": test.outcome,
        "condition": test.condition,
        "lapsed": test.lapsed,
        "filed": {name: folio.id if (folio := test.drawings.get(name)) else None for name in CONDITIONS},
        "signed": [{"version": n, "by": each.by, "at": each.at} for n, each in enumerate(test.signed, 1)],
    }


def _is_finished(folio: Folio, gathered: Gathered) -> bool:
    if test := folio.test:
        return test.outcome is not None or test.condition != folio.condition
    return folio.parts[-1].end is not None or gathered.sheets[folio.parts[-1].journal].ended


def _digest(result: Json, drawings: Json) -> str:
    inkless = {name: drawing | {"strokes": None, "next": None} for name, drawing in drawings.items()}
    return hashlib.sha256(msgspec.json.encode([result | {"signed": None}, inkless])).hexdigest()[:32]
