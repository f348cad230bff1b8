"""One module for each family of formats that `export` writes."""

from importlib import import_module
from typing import Any

from tenpast.study.exports.export import Export

_MODULES = {
    **dict.fromkeys(("jsonl", "json", "inkml", "svc"), "ink"),
    **dict.fromkeys(("svg", "png"), "pictures"),
    **dict.fromkeys(("csv", "samples", "strokes", "symbols", "measures", "notes"), "tables"),
    **{name: name for name in ("redcap", "bids", "fhir")},
}


def find_export(name: str) -> Export[Any]:
    export: Export[Any] = import_module(f"{__name__}.{_MODULES[name]}").EXPORTS[name]
    return export
