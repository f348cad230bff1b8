"""Reading a data folder with no daemon."""

import pickle

import pytest
from tests.rig.bedside import bedside
from tests.rig.daemons import journals
from tests.rig.pens import line

from tenpast.casebook.archive import Archive
from tenpast_protocols.errors import InkError


def lengths(filed):
    return [len(stroke) for stroke in pickle.loads(pickle.dumps(filed)).load().drawing.strokes]


async def test_drawings_are_listed_as_they_are_filed(folder):
    async with bedside(folder) as bed:
        await bed.ask("begin_test", test="a", participant="typo")
        drawing = (await bed.write(*(line(number, 1 + number) for number in range(4))))["drawing"]
        await bed.mend("correct", drawing=drawing, strokes=[3], kind="numeral", value=9)
        await bed.ask("begin_test", test="b")
        await bed.ask("finish_test", test="b", outcome="refused")
        await bed.write(line(9, 5))
        await bed.mend("split", drawing=drawing, stroke=2)
        await bed.mend("move", drawing=f"{drawing}+2", test="b", condition="copy")
        await bed.mend("recode", test="a", participant="P1")
        await bed.mend("swap", test="a")
        await bed.ask("sign_off", test="a", by="me")
    first, blank, second, loose = found = list(Archive().filed(folder / "data"))
    assert [lengths(each) for each in found] == [[1, 2], [], [3, 4], [5]]
    assert [each.condition for each in found] == ["copy", "command", "copy", None]
    assert (first.test["participant"], first.signed()["version"], second.signed()) == ("P1", 1, None)
    assert (blank.has_ink, blank.load().drawing.setup.outcome, loose.test) == (False, "refused", None)
    assert [(each.strokes, each.value) for each in second.load().drawing.setup.held] == [((1,), 9)]
    assert first.load().device.model

    archive, (shared, last) = Archive(), journals(folder, "bed")
    assert [each.id for path in (shared, shared) for each in archive.filed(path)] == [first.id, second.id]
    assert archive.filed(folder / "tenpast.toml") is None
    (folder / "data/tests/bed/casebook.tpc").unlink()
    assert [lengths(each) for each in Archive().filed(last.parent)] == [[1, 2, 3, 4], [5]]
    last.unlink()
    with pytest.raises(InkError, match="missing"):
        loose.load()
