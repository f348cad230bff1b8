"""A casebook by itself, with no daemon."""

import random

from tenpast.casebook.casebook import Casebook
from tenpast.casebook.entries import Correct, Drawn, Undo


def test_corrections_undone_in_any_order_leave_what_a_fresh_reading_of_the_file_gives(tmp_path):
    dice, book = random.Random(0), Casebook(tmp_path, "bed")
    book.path.parent.mkdir(parents=True)
    frames = [book.enter(Drawn("j"))[0]]
    for number in range(80):
        if book.changes and dice.random() < 0.4:
            entry = Undo(f"u{number}", dice.choice(list(book.changes)))
        else:
            strokes = dice.sample(range(5), 2)
            parts = [(stroke, at := dice.randrange(9), at + 3) for stroke in strokes] * dice.randrange(2)
            entry = Correct(f"c{number}", "j", strokes, "wire", parts, refs=tuple(("j", n) for n in strokes))
        frames.append(book.enter(entry)[0])
        book.path.write_bytes(b"".join(frames))
        assert book.filing.corrections == Casebook(tmp_path, "bed").filing.corrections
