"""A screen as a pen. Its page sends ink in order, one request at a time, and again until it is answered."""

from bisect import bisect
from collections.abc import Callable, Sequence
from itertools import pairwise
from math import inf
from typing import Annotated

from msgspec import Meta, Struct

from tenpast.casebook.entries import Condition, Id
from tenpast.casebook.filing import Test
from tenpast.service.scribe import Scribe
from tenpast_protocols.errors import FilingError
from tenpast_protocols.journal.records import Number
from tenpast_protocols.pens.events import PenUp, Report, Samples

KIND = "kiosk"
PRINTED_FACE = (500.0, 500.0, 400.0)
"""On the page's square of paper, which is 1000 units wide."""
SILENCE_SECONDS = 3
"""The page speaks every second. After this long, it may be holding ink that never arrives."""
_SAME_INSTANT = 2e-6

Channel = Annotated[list[Number], Meta(max_length=2000)]


class KioskStart(Struct, tag_field="command", tag="kiosk_start"):
    """Take up a test that the examiner has begun and nobody has drawn in, or else begin this one."""

    pen: str
    test: Id


class KioskInk(Struct, tag_field="command", tag="kiosk_ink"):
    """With no samples, it says that everything drawn so far has been sent."""

    pen: str
    test: Id | None = None
    condition: Condition = "command"
    sheet: Id | None = None
    """In place of a test, for ink that is nobody's clock. Another name begins another drawing."""
    x: Channel = []
    y: Channel = []
    t: Channel = []
    p: Annotated[list[Annotated[float, Meta(ge=0, le=1)]], Meta(max_length=2000)] = []
    continues: bool = False
    up: bool = False
    last: bool = False
    """The page is leaving with nothing unsent, so its silence will be no gap."""

    def __post_init__(self) -> None:
        if (self.test is None) == (self.sheet is None):
            raise ValueError("name either a `test` or a `sheet`")
        if not len(self.x) == len(self.y) == len(self.t) or len(self.p) not in (0, len(self.x)):
            raise ValueError("x, y, t and p differ in length")
        if any(later <= earlier for earlier, later in pairwise(self.t)):
            raise ValueError("t must rise")


def is_of_a_test(page: str | None) -> bool:
    return (page or "").startswith(f"{KIND}/")


def may_be(page: str | None, test: str, condition: Condition) -> bool:
    """A kiosk's ink says whose it is, however late it comes."""
    return not is_of_a_test(page) or page == _page(test, condition)


def _page(test: str, condition: Condition) -> str:
    return f"{KIND}/{test}/{condition}"


class Kiosk:
    def __init__(
        self, scribe: Scribe, receive: Callable[[Sequence[Report], float], float], in_test: Callable[[], bool]
    ) -> None:
        self._scribe, self._receive, self._in_test = scribe, receive, in_test
        self.claimed = "", ""
        """A test, and the start that took it up."""
        self._heard = self._busy_until = 0.0
        sheet = scribe.drawing
        self._latest = (sheet.page, sheet.origin + sheet.last_t) if sheet else (None, 0.0)

    def claims(self, test: Test, start: KioskStart) -> bool:
        """Only one page may take up a test, or two people could draw in it."""
        if self.claimed[0] != test.id and not (test.drawings or test.lapsed):
            self.claimed = test.id, start.test
        return self.claimed == (test.id, start.test)

    def take(self, ink: KioskInk, now: float) -> bool:
        """False if ink is coming too fast, and this must be sent again."""
        if ink.sheet and self._in_test():
            raise FilingError("a test is open on this screen, so only its kiosk page may draw")
        if now < self._busy_until:
            return False
        self._scribe.expect(False)  # the page holds whatever has not been answered
        page = _page(ink.test, ink.condition) if ink.test else f"sheet/{ink.sheet}"
        sheet, heard = self._scribe.drawing, inf if ink.last else now
        known = bisect(ink.t, self._latest[1] + _SAME_INSTANT) if page == self._latest[0] else 0
        x, y, t, p = (channel[known:] for channel in (ink.x, ink.y, ink.t, ink.p))
        if sheet and sheet.page == page:
            self._heard = heard
            self._scribe.make_whole(reopen=bool(t) and ink.continues)
        reports: list[Report] = [Samples(x, y, t, p, "pen", page)] if t else []
        if t:
            self._latest, self._heard = (page, t[-1]), heard
        self._busy_until = now + self._receive(reports + [PenUp()] * ink.up, now)
        return True

    def tick(self, now: float) -> None:
        if now - self._heard > SILENCE_SECONDS:
            self._scribe.interrupt("link")
