"""`tenpast train`."""

from pathlib import Path
from typing import Annotated

import typer

from tenpast.cli.labelled import CorpusOption, read_labelled
from tenpast.cli.options import ModeOption
from tenpast.cli.output import Force, drafted
from tenpast.cli.terminal import complain, printable
from tenpast_protocols.errors import TenpastError


def train(
    out: Annotated[Path, typer.Option(metavar="PATH", help="Where to write the model (.npz).")],
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE", help="Labelled ink: files or folders.")
    ] = None,
    mode: ModeOption = "clock",
    model: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The model to adapt, if not the shipped one.")
    ] = None,
    from_scratch: Annotated[bool, typer.Option("--from-scratch", help="Start from no model.")] = False,
    corpus: CorpusOption = None,
    scale: Annotated[
        float | None,
        typer.Option(
            min=0.005,
            max=4,
            metavar="N",
            help="How much simulated ink to add. [default: 1 from scratch, else 0.1]",
        ),
    ] = None,
    force: Force = False,
) -> None:
    """Adapt a model to your labelled ink, or fit a new one."""
    from tenpast.training.trainer import Lesson, load_trainer

    if from_scratch and model:
        raise TenpastError("give --model or --from-scratch, not both")
    if not files and not from_scratch and not (model and model.suffix.lower() == ".toml"):
        raise TenpastError("give labelled files to adapt the model to, or --from-scratch")
    trainer = load_trainer(mode)
    with drafted(out, force, inputs=files or []) as draft:
        drawings, whole = read_labelled(files or [], trainer)
        if not whole:
            raise TenpastError("nothing was trained; mend or remove the drawings above")
        fitted = trainer.fit(Lesson(drawings, model, corpus, from_scratch, scale, report=complain))
        fitted.save(draft)
    print(printable(f"Wrote {fitted.id} to {out}"))
