"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

MODE_HELP = "What the ink is: clock, gesture, shapes, circuit, family-tree, face, stick-figure or diagram."
ModeOption = Annotated[str, Option("--mode", metavar="MODE", help=MODE_HELP)]
ConfigFile = Annotated[
    Path | None, Option("--config", metavar="FILE", envvar="TENPAST_CONFIG", help="The daemon's TOML file.")
]
DataDir = Annotated[
    Path | None,
    Option(metavar="DIR", help="The daemon's folder. [default: TENPAST_DATA_DIR, or ~/.local/share/tenpast]"),
]
Model = Annotated[
    Path | None, Option(metavar="PATH", help="A model from `tenpast train`, instead of the shipped one.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON, one object to a line.")]


def home(config: Path | None, data_dir: Path | None) -> Path:
    """The data folder, as the daemon would choose it."""
    from tenpast.service.config import load_config

    return load_config(config, data_dir=data_dir).data_dir
