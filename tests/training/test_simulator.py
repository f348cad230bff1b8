import numpy as np
import pytest

from tenpast.training.simulator import RATES, simulate
from tenpast_protocols.errors import InkError
from tenpast_protocols.files.unipen import read_segments


def values(drawing):
    return sorted(s.value for s in drawing.symbols if s.kind == "numeral" and not s.replaced)


@pytest.mark.parametrize("error", RATES)
def test_every_stroke_is_labelled_and_time_runs_forward(error):
    for seed in range(5):
        drawing = simulate(seed, errors={error})
        assert {i for symbol in drawing.symbols for i in symbol.strokes} == set(range(len(drawing.strokes)))
        if error != "mouse":
            assert (np.diff(np.concatenate([stroke.t for stroke in drawing.strokes])) > 0).all()


def test_a_seed_fixes_a_clock():
    one, other = simulate(7, impaired=True), simulate(7, impaired=True)
    assert one.symbols == other.symbols
    assert all(np.array_equal(a.x, b.x) for a, b in zip(one.strokes, other.strokes, strict=True))


def test_errors_show_in_the_labels():
    def share(error, shows):
        return np.mean([shows(values(simulate(seed, errors={error}))) for seed in range(20)])

    assert share("plain", lambda written: written == list(range(1, 13))) == 1
    assert share("missing", lambda written: len(written) < 12) > 0.6
    assert share("repeated", lambda written: len(set(written)) < len(written)) > 0.8
    assert share("past_twelve", lambda written: max(written) > 12) == 1


def test_unipen_segments_follow_includes_and_ranges():
    included = ".COORD X Y T\n.WRITER_ID w1\n"
    included += ".PEN_DOWN\n1 2 0\n3 4 1\n.PEN_UP\n9 9 2\n.PEN_UP\n.PEN_DOWN\n5 6 3\n7 8 4\n"
    (segment,) = read_segments(
        '.INCLUDE ink\n.SEGMENT CHARACTER 0:1-2:0 OK "4"\n', {"ink": included}.__getitem__
    )
    assert (segment.label, segment.writer) == ("4", "w1")
    assert [(s.x.tolist(), s.y.tolist()) for s in segment.strokes] == [([3], [-4]), ([5], [-6])]
    with pytest.raises(InkError, match="nest"):
        read_segments(".INCLUDE self\n", lambda _: ".INCLUDE self\n")
