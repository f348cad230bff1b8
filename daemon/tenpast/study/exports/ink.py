"""Formats that hold the ink itself."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tenpast.study.case import Case
from tenpast.study.exports.export import Export, file_each
from tenpast_protocols.files.cells import open_text
from tenpast_protocols.files.ink_json import dumps
from tenpast_protocols.files.inkml_writer import to_inkml
from tenpast_protocols.files.svc import to_svc


def _json(case: Case) -> str:
    """`train` takes the symbols in ink JSON for the truth, so the model's go there only when asked for."""
    drawing = case.labelled if case.options.relabel else case.drawing
    return dumps(drawing) + "\n"


def _line(case: Case) -> str | None:
    return None if case.is_blank else _json(case)


def _write_lines(lines: Iterable[str], out: Path) -> None:
    with open_text(out) as file:
        file.writelines(lines)


def _inkml(case: Case) -> str:
    return to_inkml(case.labelled)


def _svc(case: Case) -> str:
    return to_svc(case.drawing)


EXPORTS: dict[str, Export[Any]] = {
    "jsonl": Export(_line, _write_lines, is_file=True),
    "json": file_each(".json", _json),
    "inkml": file_each(".inkml", _inkml),
    "svc": file_each(".svc", _svc),
}
