"""Notes and transcripts. A casebook keeps them in Unix time, so that they outlast any refiling of the ink."""

import time
from collections.abc import Iterable

from msgspec.structs import replace

from tenpast.casebook.entries import Annotation, Note, Transcript
from tenpast.casebook.filing import Filing, Folio, Test
from tenpast.casebook.gathering import Sheets, gather
from tenpast.speech.remark import Remark
from tenpast.speech.transcript import parse
from tenpast_protocols.errors import FilingError


def timed(command: Annotation, filing: Filing, sheet_of: Sheets, current: Folio | None = None) -> Annotation:
    """The command with its owner and its time spelled out. `current` is the drawing being made."""
    owner = _owner(command, filing, current)
    if sum(each is not None for each in (command.time, command.t, command.ago)) > 1:
        raise FilingError("give only one of `time`, `t` and `ago`")
    if command.time is not None:
        at = command.time
    elif command.t is not None:
        at = _zero(owner, sheet_of) + command.t
    elif command.ago is not None or isinstance(command, Note):
        at = time.time() - (command.ago or 0)
    else:
        at = owner.began if isinstance(owner, Test) else _zero(owner, sheet_of)
    test, drawing = (owner.id, None) if isinstance(owner, Test) else (None, owner.id)
    command = replace(command, test=test, drawing=drawing, time=at, t=None, ago=None)
    if isinstance(command, Transcript):
        return replace(command, text="", remarks=command.remarks or parse(command.text))
    return command


def remarks_on(folio: Folio, sheet_of: Sheets) -> tuple[Remark, ...]:
    """Timed like its strokes. What was said in a test goes with whichever drawing was nearer in time."""
    remarks = _remarks(folio.notes)
    if (test := folio.test) and test.notes:
        spans = {each: gather(each, sheet_of).span() for _, each in sorted(test.drawings.items())}

        def nearest(remark: Remark) -> Folio:
            return min(
                spans, key=lambda each: max(spans[each][0] - remark.end, remark.start - spans[each][1])
            )

        remarks += [remark for remark in _remarks(test.notes) if nearest(remark) is folio]
    return _since(_zero(folio, sheet_of), remarks) if remarks else ()


def remarks_without_ink(test: Test) -> tuple[Remark, ...]:
    """If a test has no drawing, its remarks are timed from its beginning."""
    return () if test.drawings else _since(test.began, _remarks(test.notes))


def _owner(command: Annotation, filing: Filing, current: Folio | None) -> Test | Folio:
    if command.drawing:
        return filing.folio(command.drawing)
    if command.test:
        return filing.test(command.test)
    if owner := current if current and not current.test else filing.open:
        return owner
    raise FilingError("nothing is open on this pen; name a `test` or a `drawing`")


def _zero(owner: Test | Folio, sheet_of: Sheets) -> float:
    """The Unix time at which `t` is 0: for a test, in its first drawing."""
    folios = [owner] if isinstance(owner, Folio) else owner.drawings.values()
    if not folios:
        raise FilingError(f"test {owner.id} has no ink to time that by")
    return min(sheet_of(folio.parts[0].journal).began for folio in folios)


def _remarks(notes: Iterable[Annotation]) -> list[Remark]:
    return [
        replace(remark, change=note.change).later(note.time or 0)
        for note in notes
        for remark in (
            [Remark(0, note.seconds, note.text, note.speaker, note.spoken)]
            if isinstance(note, Note)
            else note.remarks
        )
    ]


def _since(zero: float, remarks: list[Remark]) -> tuple[Remark, ...]:
    return tuple(remark.later(-zero) for remark in remarks)
