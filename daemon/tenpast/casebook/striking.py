"""Copies of journals and signed results with some strokes struck out, and nothing else renumbered."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from tenpast.casebook.entries import Part, Ref
from tenpast_protocols.journal import framing
from tenpast_protocols.journal.records import Bytes, Ink, Lost, Noted, Record, Up
from tenpast_protocols.symbols import Json

Struck = Callable[[Ref], bool]
_NEIGHBOURS = 2
_TORN = framing.MARK + b"torn" + framing.MARK


def within(parts: Collection[Part]) -> Struck:
    by_journal = defaultdict(list)
    for part in parts:
        by_journal[part.journal].append(part)
    return lambda ref: any(part.holds(ref) for part in by_journal[ref[0]])


def neighbours(folder: Path, journals: Collection[str]) -> list[Path]:
    """These journals and those begun about then. One read from a pen can span two drawings."""
    # By name, as sorting thousands of paths would hold up the pens.
    names = sorted(sorted(path.name for path in folder.glob("*.tpj")), key=len)
    places = [place for place, name in enumerate(names) if name.removesuffix(".tpj") in journals]
    near = {name for at in places for name in names[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1]}
    return [folder / name for name in sorted(near)]


def reads_of(paths: Iterable[Path], struck: Struck) -> set[float]:
    """When the struck samples arrived. The raw bytes that they came in bear the same times."""
    return {
        record.at
        for path in paths
        for record in framing.decode(path.read_bytes())
        if isinstance(record, Ink) and record.x and struck((path.stem, record.stroke))
    }


def struck_journal(path: Path, struck: Struck, reads: set[float], test: str | None = None) -> bytes | None:
    """None if nothing need change. Struck strokes are left empty. A kiosk's pages stop naming `test`."""
    records = list(framing.decode(path.read_bytes()))
    kept = list(_strike(records, lambda stroke: struck((path.stem, stroke)), reads, test))
    if kept == records:
        return None
    return b"".join(_TORN if isinstance(each, framing.Damage) else framing.encode(each) for each in kept)


def struck_result(result: Json, struck: Struck) -> Json | None:
    """None if nothing need change. A drawing's labels and measures tell of its ink, so it goes whole."""
    gone = [name for name, drawing in result["drawings"].items() if any(map(struck, _refs(drawing)))]
    kept = {name: drawing for name, drawing in result["drawings"].items() if name not in gone}
    return result | {"drawings": kept, "erased": result.get("erased", []) + gone} if gone else None


def _refs(drawing: Json) -> Iterator[Ref]:
    for journal, start, end in drawing["parts"]:
        following = drawing["next"] if drawing["next"] and drawing["next"][0] == journal else None
        end = end or (following[1] if following else start + len(drawing["strokes"]))
        yield from ((journal, stroke) for stroke in range(start, end))


def _strike(
    records: list[Record | framing.Damage], struck: Callable[[int], bool], reads: set[float], test: str | None
) -> Iterator[Record | framing.Damage]:
    inks = [struck(each.stroke) for each in records if isinstance(each, Ink)]
    passed, emptied = 0, set()
    for record in records:
        match record:
            # Bytes are kept undivided, so any that lie next to struck ink may hold some of it.
            case Bytes() if record.at in reads or any(inks[max(0, passed - 1) : passed + 1]):
                pass
            case Ink() if struck(record.stroke):
                if record.stroke not in emptied:
                    emptied.add(record.stroke)
                    yield Ink(record.drawing, record.stroke, 0, 0, None, [], [], [], [], record.recovered)
            case Ink() if test and record.page:
                yield replace(record, page=record.page.replace(f"/{test}/", "/erased/"))
            case Up() if struck(record.stroke):
                yield replace(record, length=0)
            case Lost() if struck(record.stroke) and record.offset:
                pass
            case Noted():
                held = tuple(each for each in record.setup.held if not any(map(struck, each.strokes)))
                yield replace(record, setup=replace(record.setup, held=held))
            case _:
                yield record
        passed += isinstance(record, Ink)
