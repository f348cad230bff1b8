"""`tenpast eval`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tenpast.cli.labelled import CorpusOption, read_labelled
from tenpast.cli.options import AsJson, Mode, Model, ModeOption
from tenpast.cli.terminal import complain, printable

if TYPE_CHECKING:
    from tenpast.training.tables import Table


def evaluate(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Labelled ink.")],
    mode: ModeOption = Mode.clock,
    model: Model = None,
    ablations: Annotated[bool, typer.Option(help="Repeat the paper's experiments too (slower).")] = True,
    corpus: CorpusOption = None,
    as_json: AsJson = False,
) -> None:
    """Measure a model on labelled ink: accuracy, confusion and ablation tables."""
    from tenpast.clock.model import ClockModel
    from tenpast.training import ablations as paper
    from tenpast.training.corpus import Corpus
    from tenpast.training.evaluation import accuracy_tables, branching_table

    def show(*tables: "Table") -> None:
        for table in tables:
            print(json.dumps(asdict(table)) if as_json else _as_text(table), flush=True)

    weights = ClockModel.load(model)
    drawings, whole = read_labelled(files)
    show(*accuracy_tables(drawings, weights))
    clocks = paper.labelled_clocks(drawings, weights)
    show(branching_table(clocks))
    if ablations and paper.writer_count(clocks) < paper.FOLDS:
        complain(f"ablations are left out: they need numerals by {paper.FOLDS} writers or more")
    elif ablations:
        show(*paper.pipeline_tables(clocks))
        show(paper.context_table(paper.with_both_groups(clocks, Corpus.load(corpus) if corpus else Corpus())))
    if not whole:
        raise typer.Exit(1)


def _as_text(table: "Table") -> str:
    lines = [
        [printable("" if cell is None else str(cell)) for cell in row] for row in (table.columns, *table.rows)
    ]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    body = ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip() for name, *cells in lines]
    return "\n".join(filter(None, [table.title, "-" * len(table.title), *body, table.note])) + "\n"
