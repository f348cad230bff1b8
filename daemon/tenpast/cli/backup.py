"""`tenpast backup`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from tenpast.cli.casebook import no_records
from tenpast.cli.options import ConfigFile, DataDir, home
from tenpast.cli.output import new_data_dir
from tenpast.cli.terminal import printable
from tenpast.words import counted


def backup(
    out: Annotated[Path, Option(metavar="DIR", help="The folder to make.")],
    data_dir: DataDir = None,
    config: ConfigFile = None,
) -> None:
    """Copy the data folder, even while the daemon is recording."""
    from tenpast.casebook.archive import is_data_dir
    from tenpast.casebook.backup import back_up

    if not is_data_dir(folder := home(config, data_dir)):
        raise no_records(folder)
    with new_data_dir(out, folder) as draft:
        count = back_up(folder, draft)
    print(printable(f"Copied {counted(count, 'file')} to {out}"))
