"""Records to bytes and back: MARK, then the escaped record and its CRC-32, then MARK.

MARK never occurs inside a frame, so a reader is back in step straight after any damage, and no
bytes that a pen sends can pass for a record.
"""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

import msgspec

from tenpast_protocols.errors import InkError
from tenpast_protocols.journal.records import VERSION, Opened, Record

MARK, ESCAPE = b"\xc1", b"\xc7"
_ESCAPED_MARK, _ESCAPED_ESCAPE = ESCAPE + b"\x01", ESCAPE + b"\x02"
MAX_FRAME = 8 * 2**20


class _Tagged(msgspec.Struct, array_like=True):
    tag: str


_FRAMES = re.compile(b"[^" + MARK + b"]+")
_TAGS = {record.__struct_config__.tag for record in get_args(Record)}
_pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(Record).decode
_unpack_tag = msgspec.msgpack.Decoder(_Tagged).decode


@dataclass(frozen=True)
class Damage:
    start: int
    end: int


def encode(record: Record) -> bytes:
    return seal(_pack(record))


def seal(body: bytes) -> bytes:
    body += zlib.crc32(body).to_bytes(4, "little")
    return MARK + body.replace(ESCAPE, _ESCAPED_ESCAPE).replace(MARK, _ESCAPED_MARK) + MARK


def decode(journal: bytes) -> Iterator[Record | Damage]:
    for frame in _FRAMES.finditer(journal):
        try:
            record = _parse(unseal(frame[0]))
        except (ValueError, msgspec.DecodeError, RecursionError):
            yield Damage(*frame.span())
            continue
        if isinstance(record, Opened) and record.version > VERSION:
            raise InkError(
                f"journal version {record.version} needs a newer Tenpast; this one reads {VERSION}"
            )
        if record is not None:
            yield record


def unseal(frame: bytes) -> bytes:
    sealed = frame.replace(_ESCAPED_MARK, MARK).replace(_ESCAPED_ESCAPE, ESCAPE)
    body, checksum = sealed[:-4], sealed[-4:]
    if len(frame) > MAX_FRAME or zlib.crc32(body).to_bytes(4, "little") != checksum:
        raise ValueError("bad checksum")
    return body


def _parse(body: bytes) -> Record | None:
    """None for a sound record of a kind that this version doesn't know."""
    try:
        record: Record = _unpack(body)
    except msgspec.ValidationError:
        if _unpack_tag(body).tag in _TAGS:
            raise
        return None
    return record
