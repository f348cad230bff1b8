"""`tenpast lsl`."""

from importlib.util import find_spec
from typing import Annotated

from typer import Option

from tenpast.cli.options import ConfigFile, DataDir
from tenpast.cli.remote import Address, Key, connect
from tenpast_protocols.errors import ConfigError


def lsl(
    pen: Annotated[str | None, Option(metavar="NAME", help="Carry only this pen.")] = None,
    network: Annotated[
        bool, Option("--network", help="Let anyone on the network read the ink. LSL has no keys.")
    ] = False,
    publish: Address = None,
    control: Address = None,
    key: Key = None,
    data_dir: DataDir = None,
    config: ConfigFile = None,
) -> None:
    """Carry samples and labels to Lab Streaming Layer recorders."""
    if not find_spec("pylsl"):
        raise ConfigError("this needs pylsl: pip install pylsl")
    from tenpast.lsl.outlets import relay

    with connect(publish, control, key, data_dir, config, pen) as client:
        relay(client, pen, network, lambda name: print(f"Streaming pen {name}", flush=True))
