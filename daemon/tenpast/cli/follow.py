"""`tenpast watch` and `tenpast status`: looking at a running daemon."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tenpast.cli.options import AsJson, ConfigFile, DataDir, home

if TYPE_CHECKING:
    from tenpast.client import Client

Address = Annotated[str | None, Option(metavar="ENDPOINT", help="As the daemon was given it.")]
Key = Annotated[
    Path | None, Option(metavar="FILE", help="From `tenpast enrol`, for a daemon on the network.")
]


def watch(
    pen: Annotated[str | None, Option(metavar="NAME", help="Follow only this pen.")] = None,
    publish: Address = None,
    control: Address = None,
    key: Key = None,
    data_dir: DataDir = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Follow a daemon in the terminal."""
    from tenpast.cli.live import View

    with connect(publish, control, key, data_dir, config, pen) as client:
        if as_json:
            for update in client:
                print(json.dumps({"kind": update.kind, "pen": update.pen, **update.message}), flush=True)
        with View(client) as view:
            for update in client:
                view.show(update)


def status(
    control: Address = None,
    key: Key = None,
    data_dir: DataDir = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Show a daemon's pens, delays and faults."""
    with connect(None, control, key, data_dir, config) as client:
        reply = client.request("status")
    if as_json:
        print(json.dumps(reply))
    else:
        from tenpast.cli.live import print_status

        print_status(reply)


def connect(
    publish: str | None,
    control: str | None,
    key: Path | None,
    data_dir: Path | None,
    config: Path | None,
    pen: str | None = None,
) -> "Client":
    from tenpast.client import Client

    return Client(publish, control, pen=pen, key=key, data_dir=home(config, data_dir) if config else data_dir)
