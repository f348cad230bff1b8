"""`tenpast corrections`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from tenpast.cli.casebook import Pen, open_books, results_of
from tenpast.cli.options import ConfigFile, DataDir, Model, ModeOption
from tenpast.cli.output import Force, output
from tenpast.cli.terminal import printable
from tenpast.words import counted


def corrections(
    out: Annotated[Path, Option(metavar="PATH", help="The file to write (.jsonl).")],
    pen: Pen = None,
    mode: ModeOption = "clock",
    model: Model = None,
    force: Force = False,
    data_dir: DataDir = None,
    config: ConfigFile = None,
) -> None:
    """Export corrected drawings as labelled ink, for `train`."""
    from tenpast.service.config import load_config

    settings, count = load_config(config, data_dir=data_dir), 0
    with output(out, force) as file:
        for book in open_books(settings.data_dir, pen):
            for example in results_of(book, settings, mode, model).examples(mode):
                print(json.dumps(example, separators=(",", ":")), file=file)
                count += 1
    print(printable(f"Wrote {counted(count, 'corrected drawing')} to {out}"))
