"""The commands that need no recognizer, carried out for a pen that no daemon is serving."""

from functools import cache

from tenpast.casebook import erasure
from tenpast.casebook.archive import read_sheet
from tenpast.casebook.casebook import Casebook
from tenpast.casebook.entries import Annotation, Erase
from tenpast.casebook.notes import timed


def obey(command: Annotation | Erase, book: Casebook) -> None:
    sheet_of = cache(lambda journal: read_sheet(book.journal_path(journal)))
    if isinstance(command, Erase):
        if erasure.is_new(command, book):
            book.append(erasure.planned(command, book.filing, sheet_of))
        erasure.finish(book)
    elif not book.ledger.has_seen(command):
        book.append(timed(command, book.filing, sheet_of))
