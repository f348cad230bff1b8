"""The sd_notify protocol: one datagram for each piece of news."""

import os
import socket
from contextlib import suppress


def notify(news: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
            manager.setblocking(False)
            manager.sendto(news.encode(), "\0" + address[1:] if address.startswith("@") else address)
