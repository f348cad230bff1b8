"""A casebook by itself, with no daemon."""

import random
from functools import partial

from tenpast.casebook.casebook import Casebook
from tenpast.casebook.entries import BeginTest, Correct, Drawn, Erase, Recode, Undo
from tenpast.casebook.erasure import redacted


def test_corrections_undone_in_any_order_leave_what_a_fresh_reading_of_the_file_gives(tmp_path):
    dice, book = random.Random(0), Casebook(tmp_path, "bed")
    book.path.parent.mkdir(parents=True)
    frames = [book.enter(Drawn("j"))[0]]
    for number in range(80):
        if book.ledger.changes and dice.random() < 0.4:
            entry = Undo(f"u{number}", dice.choice(list(book.ledger.changes)))
        else:
            strokes = dice.sample(range(5), 2)
            parts = [(stroke, at := dice.randrange(9), at + 3) for stroke in strokes] * dice.randrange(2)
            entry = Correct(f"c{number}", "j", strokes, "wire", parts, refs=tuple(("j", n) for n in strokes))
        frames.append(book.enter(entry)[0])
        book.path.write_bytes(b"".join(frames))
        assert book.filing.corrections == Casebook(tmp_path, "bed").filing.corrections


def test_what_is_entered_while_an_undo_is_rehearsed_is_kept(tmp_path):
    book, undo = Casebook(tmp_path, "bed"), Undo("u", "r")
    book.append(BeginTest("t", "Ann"))
    book.append(Recode("r", "t", participant="Bob"))
    book.ledger.rehearse(undo)
    book.append(Drawn("j", test="t"))
    book.append(undo)
    assert (book.filing.tests["t"].participant, list(book.filing.folios)) == ("Ann", ["j"])


def test_what_is_entered_while_an_erasure_is_worked_out_is_kept(tmp_path):
    book = Casebook(tmp_path, "bed")
    for entry in (BeginTest("gone", "Ann"), BeginTest("stays", "Bob"), erase := Erase("e", "gone")):
        book.append(entry)
    edition = book.edited(partial(redacted, erase))
    book.append(Drawn("j", test="stays"))
    book.adopt(edition)
    for filing in (book.filing, Casebook(tmp_path, "bed").filing):
        assert (list(filing.tests), filing.erasing) == (["stays"], [])
        assert filing.folios["j"].test.id == "stays"
    assert b"Ann" not in book.path.read_bytes()
