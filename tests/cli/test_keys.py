import pytest
from tests.rig.files import invoke


@pytest.mark.parametrize(
    ("pen", "warning"),
    [("bed4", ""), ("bde4", "tenpast: nothing has been drawn with bde4 yet, only with bed4\n")],
)
def test_a_key_for_a_pen_that_has_never_drawn_is_made_with_a_warning(tmp_path, pen, warning):
    (tmp_path / "journals" / "bed4").mkdir(parents=True)
    key = tmp_path / "tablet.key"
    done = invoke("enrol", "tablet", f"--pen={pen}", f"--out={key}", f"--data-dir={tmp_path}")
    assert (done.exit_code, done.stderr, key.exists()) == (0, warning, True)
