"""The rule that keys to the bus and tokens for the viewer share."""

from tenpast_protocols.bus import NAME, NAME_RULE
from tenpast_protocols.errors import ConfigError


class Access:
    __slots__ = ()
    pens: tuple[str, ...] | None
    """None for every pen."""

    def covers(self, pen: str) -> bool:
        return self.pens is None or pen in self.pens

    @property
    def reach(self) -> str:
        return "every pen" if self.pens is None else ", ".join(self.pens)


def check_names(*names: str) -> None:
    for name in names:
        if not NAME.fullmatch(name):
            raise ConfigError(f"{name!r} won't do: {NAME_RULE}")
