"""The `tenpast` command. Each subcommand imports what it needs when it runs, so `--help` is quick."""

import os
import sys
from typing import Annotated

import typer

from tenpast.cli import (
    casebook,
    convert,
    demo,
    doctor,
    evaluate,
    follow,
    keys,
    lsl,
    pens,
    records,
    serve,
    strokemap,
    train,
    viewer,
)
from tenpast.cli.terminal import complain
from tenpast_protocols.errors import TenpastError

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("tenpast"))
        raise typer.Exit


@app.callback()
def tenpast(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Read digital pens and label every stroke of a Clock Drawing Test as it is drawn."""


for command in (
    demo.demo,
    serve.serve,
    viewer.view,
    follow.watch,
    follow.status,
    lsl.lsl,
    convert.label,
    convert.export,
    records.tests,
    records.note,
    casebook.report,
    casebook.corrections,
    records.backup,
    train.train,
    strokemap.strokemap,
    pens.scan,
    pens.register,
    doctor.doctor,
    keys.enrol,
    keys.revoke,
    keys.keys,
    viewer.token,
):
    app.command()(command)
app.command("eval")(evaluate.evaluate)


def main() -> None:
    # Whatever Tenpast writes may hold a patient's ink.
    os.umask(0o077)
    try:
        app()
    except (TenpastError, OSError) as error:
        complain(error)
        sys.exit(1)
