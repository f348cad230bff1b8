"""Time each reader, export and mode, the report and the list of tests, at a usual size and at ten times that.

python -m benchmarks.commands [WORD...]    # only the jobs with such a word in their names

The ink is simulated. Commands run in this process, on one core, so starting is not counted.
"""

import asyncio
import json
import sys
import time
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from benchmarks.records import fill
from benchmarks.table import row
from tests.rig.files import succeed

from tenpast.sketch.diagram.model import SHIPPED, model_for
from tenpast.sketch.gesture.classics import classics
from tenpast.study.exports import FORMATS
from tenpast.training.diagram.simulator import simulate
from tenpast.training.shapes.simulator import Hand
from tenpast.training.simulator import demo_clock
from tenpast_protocols.files import read_drawings
from tenpast_protocols.files.ink_json import to_json
from tenpast_protocols.files.inkml_writer import to_inkml
from tenpast_protocols.files.svc import to_svc
from tenpast_protocols.ink import Drawing, Stroke

UNSEEN = 7_000_000
"""No model was fitted on seeds from here on."""
DIAGRAMS = 4
"""They differ so much in size that both runs must have the same ones."""


@cache
def clock(number):
    return replace(demo_clock(UNSEEN + number), symbols=None)


def points(stroke):
    return zip(*(values.round(3).tolist() for values in (stroke.x, stroke.y, stroke.t)), strict=True)


def as_csv(drawing):
    rows = (f"{n},{x},{y},{t}" for n, stroke in enumerate(drawing.strokes) for x, y, t in points(stroke))
    return "\n".join(["stroke,x_mm,y_mm,t_s", *rows])


def as_unipen(drawing):
    blocks = ("".join(f"{x} {-y} {1000 * t:.0f}\n" for x, y, t in points(each)) for each in drawing.strokes)
    return ".PEN_DOWN\n".join([".COORD X Y T\n", *blocks])


def as_clocksketch(drawing):
    strokes = "".join(
        f'<symbol type="NOISE"><stroke label="{n}">'
        + "".join(f'<point x="{y}" y="{x}" timestamp="{1000 * t:.0f}"/>' for x, y, t in points(stroke))
        + "</stroke></symbol>"
        for n, stroke in enumerate(drawing.strokes)
    )
    return f'<ClockSketchXMLFile><drawing type="COMMAND">{strokes}</drawing></ClockSketchXMLFile>'


def as_json(drawing):
    return json.dumps(to_json(drawing))


WRITERS = {"json": as_json, "svc": to_svc, "csv": as_csv, "inkml": to_inkml}
WRITERS |= {"unp": as_unipen, "csk": as_clocksketch}


def sketch(mode, number):
    if mode == "clock":
        return clock(number)
    if mode == "gesture":
        kinds, chance = list(classics()), np.random.default_rng(number)
        ideal = kinds[number % len(kinds)][1]
        shake = chance.normal(0, 0.01 * np.ptp(ideal.x + ideal.y), (2, len(ideal)))
        return Drawing("gesture", (Stroke(*(shake + np.array([ideal.x, ideal.y]))),))
    if mode == "shapes":
        curve = Hand(UNSEEN + number).sketch(number % 5)
        return Drawing("shape", (Stroke(curve.real, curve.imag),))
    return simulate(model_for(mode).description, UNSEEN + number % DIAGRAMS)


def saved(folder, drawings):
    (path := folder / "ink.jsonl").write_text("\n".join(map(as_json, drawings)))
    return path


def reading(suffix, folder, count):
    """One drawing with that many clocks' strokes."""
    strokes = tuple(stroke for number in range(count) for stroke in clock(number).strokes)
    (path := folder / f"ink.{suffix}").write_text(WRITERS[suffix](Drawing("ink", strokes, "mm")))

    def read():
        [drawing] = read_drawings(path)
        assert len(drawing.strokes) == len(strokes)

    return read


def exporting(to, folder, count):
    path = saved(folder, map(clock, range(count)))
    return lambda: succeed("export", path, "--to", to, "--out", folder / "out", "--force", "--jobs", 1)


def labelling(mode, folder, count):
    path = saved(folder, (sketch(mode, number) for number in range(count)))
    return lambda: succeed("label", path, "--mode", mode, "--json", "--jobs", 1)


@cache
def data_folder(home, count):
    (folder := home / f"tests-{count}").mkdir()
    asyncio.run(fill(folder, count))
    return folder / "data"


def looking_up(command, folder, count):
    data, out = data_folder(folder.parent, count), ["t1", "--out", folder / "t1.html", "--force"]
    return lambda: succeed(command, *(out if command == "report" else []), "--data-dir", data)


def jobs():
    """A name, what prepares it and with what, and its usual size."""
    for suffix in WRITERS:
        yield f"Read one `.{suffix}`", reading, suffix, 2, "clocks' ink"
    for to in FORMATS:
        yield f"`export --to {to}`", exporting, to, 5, "clocks"
    for mode in ("clock", "gesture", "shapes", *SHIPPED):
        yield f"`label --mode {mode}`", labelling, mode, DIAGRAMS if mode in SHIPPED else 10, "drawings"
    for command in ("report", "tests"):
        yield f"`{command}`", looking_up, command, 50, "tests on file"


def milliseconds(job):
    began = time.process_time()
    job()
    return 1000 * (time.process_time() - began)


def main(words):
    with TemporaryDirectory(prefix="tenpast-") as home:
        for name, prepare, argument, usual, unit in jobs():
            if words and not any(word in name for word in words):
                continue
            cells = []
            for count in (usual, 10 * usual):
                with TemporaryDirectory(dir=home) as folder:
                    job = prepare(argument, Path(folder), count)
                    if count == usual:
                        job()  # imports, and loads kernels
                    cells.append(f"{count} {unit}: {milliseconds(job):,.1f} ms")
            row(name, *cells)


if __name__ == "__main__":
    main(sys.argv[1:])
