"""Signed results, which lie beside their casebook."""

from pathlib import Path

import msgspec

from tenpast.casebook.filing import Test
from tenpast_protocols.errors import FilingError
from tenpast_protocols.symbols import Json


def path(casebook: Path, test: str, version: int) -> Path:
    return casebook.with_name(f"{test}.v{version}.json")


def read(casebook: Path, test: Test, version: int | None = None) -> Json:
    """By default the latest."""
    version = len(test.signed) if version is None else version
    if not 1 <= version <= len(test.signed):
        raise FilingError(f"test {test.id} has no signed version {version}")
    try:
        return msgspec.json.decode(path(casebook, test.id, version).read_bytes(), type=Json)
    except (OSError, msgspec.DecodeError):
        raise FilingError(f"the file of version {version} of test {test.id} is missing or damaged") from None
