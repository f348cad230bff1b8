"""`tenpast train`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tenpast.cli.labelled import CorpusOption, read_labelled
from tenpast.cli.options import Mode, ModeOption
from tenpast_protocols.errors import TenpastError

_ADAPTING_SCALE = 0.1


def train(
    out: Annotated[Path, typer.Option(help="Where to write the model (.npz).")],
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", help="Labelled ink.")] = None,
    mode: ModeOption = Mode.clock,
    model: Annotated[Path | None, typer.Option(help="The model to adapt, if not the shipped one.")] = None,
    from_scratch: Annotated[bool, typer.Option("--from-scratch", help="Start from no model.")] = False,
    corpus: CorpusOption = None,
    scale: Annotated[
        float | None,
        typer.Option(
            min=0.005, max=4, help="How much simulated ink to add. [default: 1 from scratch, else 0.1]"
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the output if it exists.")] = False,
) -> None:
    """Adapt the model to your labelled clocks, or fit a new one."""
    from tenpast.clock.model import ClockModel
    from tenpast.training.corpus import Corpus
    from tenpast.training.fitting import Fitter

    if from_scratch and model:
        raise TenpastError("give --model or --from-scratch, not both")
    if not files and not from_scratch:
        raise TenpastError("give labelled files to adapt the model to, or --from-scratch")
    if out.is_dir() or not out.parent.is_dir():
        raise TenpastError(f"{out}: --out must name a file in a folder that exists")
    if out.exists() and not force:
        raise TenpastError(f"{out} exists; pass --force to replace it")
    drawings, whole = read_labelled(files or [])
    if not whole:
        raise TenpastError("nothing was trained; mend or remove the drawings above")
    fitted = Fitter(
        corpus=Corpus.load(corpus) if corpus else Corpus(),
        drawings=drawings,
        start=None if from_scratch else ClockModel.load(model),
        scale=scale or (1.0 if from_scratch else _ADAPTING_SCALE),
        report=lambda step: print(f"Fitting {step}", file=sys.stderr),
    ).fit()
    fitted.save(out)
    print(f"Wrote {fitted.id} to {out}")
