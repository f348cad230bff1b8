"""A casebook's entries in memory: the filing that they make, and which of them can still be undone."""

from collections.abc import Iterable

from msgspec.structs import replace

from tenpast.casebook import entries
from tenpast.casebook.entries import AnyEntry, Change, Correct, Erase, Undo
from tenpast.casebook.filing import Filing
from tenpast_protocols.errors import FilingError, TenpastError

_REFILINGS = (entries.Split, entries.Join, entries.Move, entries.Swap)


class Ledger:
    def __init__(self, past: Iterable[AnyEntry]) -> None:
        self.entries = list(past)
        """All of them, undone or not."""
        self.filing = Filing()
        self.changes: dict[str, tuple[Change, set[str]]] = {}
        """Those that can be undone, oldest first, each with the ids that it concerns."""
        self.latest = 0.0
        """When the last entry was made."""
        self.damaged = False
        self._standing: list[AnyEntry] = []
        self._rehearsal: tuple[list[AnyEntry], Filing] | None = None
        undos = (entry for entry in self.entries if isinstance(entry, Undo))
        cancelled = {name for undo in undos for name in (undo.change, undo.undoes)}
        self._seen = set(cancelled)
        for entry in self.entries:
            if not (isinstance(entry, Change) and entry.change in cancelled):
                self._recall(entry)
        self._close_erased()

    def has_seen(self, change: Change) -> bool:
        return change.change in self._seen

    def check_same(self, repeat: entries.BeginTest) -> None:
        """An id that is used again for someone else must not pass for a repeat."""
        first = next(e for e in self._standing if isinstance(e, entries.BeginTest) and e.test == repeat.test)
        if (first.participant, first.visit) != (repeat.participant, repeat.visit):
            raise FilingError(f"test {repeat.test} was begun for another participant or visit")

    def enter(self, entry: AnyEntry) -> set[str]:
        """Returns the ids that the entry concerns."""
        touched = self._undo(entry) if isinstance(entry, Undo) else self._apply(entry)
        self.entries.append(entry)
        if isinstance(entry, Erase):
            self._close_erased()
        return touched

    def rehearse(self, undo: Undo) -> None:
        """The slow part of an undo, for a thread. It goes to waste if anything else is entered first."""
        change, _ = self.changes.get(undo.undoes, (None, None))
        if change and not isinstance(change, Correct):
            kept = self._without(change)
            self._rehearsal = kept, _filed_again(kept)

    def _recall(self, entry: AnyEntry) -> None:
        try:
            self._apply(entry)
        except TenpastError:
            self.damaged = True
            if isinstance(entry, entries.Drawn):  # its test is lost, but its ink can still be found
                self._apply(replace(entry, test=None))

    def _apply(self, entry: AnyEntry) -> set[str]:
        touched = self.filing.apply(entry)
        self._standing.append(entry)
        self.latest = entry.at
        if isinstance(entry, Change):
            self._seen.add(entry.change)
            self.changes[entry.change] = entry, touched
        return touched

    def _close_erased(self) -> None:
        """Some changes can't be undone after an erasure, as the ink that they would put back may be gone."""
        erased: set[str] = set()
        for name, (change, concerned) in reversed(list(self.changes.items())):
            if isinstance(change, Erase):
                erased |= concerned
            if erased and (isinstance(change, _REFILINGS) or not erased.isdisjoint(concerned)):
                del self.changes[name]

    def _undo(self, undo: Undo) -> set[str]:
        """File everything again without the change, unless something since has built on it."""
        if undo.undoes not in self.changes:
            raise FilingError(f"there is no change {undo.undoes} to undo")
        change, touched = self.changes[undo.undoes]
        kept, rehearsal, self._rehearsal = self._without(change), self._rehearsal, None
        if isinstance(change, Correct):  # the usual case, and no filing rests on it
            self.filing.correct_afresh(set(change.refs), (each for each in kept if type(each) is Correct))
        else:
            self.filing = rehearsal[1] if rehearsal and rehearsal[0] == kept else _filed_again(kept)
        self._standing = kept
        del self.changes[undo.undoes]
        self._seen.add(undo.change)
        return touched

    def _without(self, change: Change) -> list[AnyEntry]:
        return [entry for entry in self._standing if entry is not change]


def _filed_again(kept: list[AnyEntry]) -> Filing:
    filing = Filing()
    try:
        for entry in kept:
            filing.apply(entry)
    except FilingError as error:
        raise FilingError(f"that can't be undone, as later filing depends on it: {error}") from None
    return filing
