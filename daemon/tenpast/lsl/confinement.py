"""Keeping liblsl to this machine.

Its settings only limit who can discover a stream. The data port listens on every interface regardless, and
asks for no key. So each socket that it opens is tied to the loopback device, before any ink is pushed.
"""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tenpast_protocols.errors import ConfigError

SETTINGS = """
[ports]
IPv6 = disable
[multicast]
ResolveScope = machine
ListenAddress = 127.0.0.1
[log]
level = -2
"""


@contextmanager
def confined() -> Iterator[None]:
    """For the sockets that are opened meanwhile. The connections that they accept inherit it."""
    if not hasattr(socket, "SO_BINDTODEVICE") or not Path("/proc/self/fd").is_dir():
        raise ConfigError("only Linux can keep LSL to this machine; --network opens it to all")
    before = _sockets()
    yield
    for name, descriptor in _sockets().items():
        if name not in before:
            with socket.socket(fileno=os.dup(descriptor)) as own:
                if own.family != socket.AF_UNIX and not own.getsockopt(
                    socket.SOL_SOCKET, socket.SO_BINDTODEVICE, 16
                ):
                    own.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")


def _sockets() -> dict[str, int]:
    found = {}
    for link in Path("/proc/self/fd").iterdir():
        with suppress(FileNotFoundError):  # closed since
            found[str(link.readlink())] = int(link.name)
    return {name: descriptor for name, descriptor in found.items() if name.startswith("socket:")}
