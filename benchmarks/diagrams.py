"""Time the diagram modes.

TENPAST_DATA=... python -m benchmarks.diagrams          # updates, in about a minute
TENPAST_DATA=... python -m benchmarks.diagrams train    # `tenpast train`, in about six

Add `cpu` to count CPU time, on a busy machine.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
from tests.rig.diagrams import stick_figure

from tenpast import DiagramEngine, Stroke
from tenpast.recognizer import load_mode
from tenpast.sketch.diagram.model import SHIPPED
from tenpast.training.trainer import Lesson, load_trainer
from tenpast_protocols.files import read_drawings

DATA = Path(os.environ["TENPAST_DATA"])
FILES = {"circuit": "circuits", "family-tree": "family_trees", "face": "faces"}
clock = time.thread_time if "cpu" in sys.argv else time.perf_counter


def drawings_of(mode):
    if mode in FILES:
        return list(read_drawings(DATA / f"diagrams/{FILES[mode]}.jsonl"))
    return [stick_figure(seed) for seed in range(1000, 1300)]


def tiled(drawings):
    """One page of them all, four to a row."""
    strokes = []
    pitch = 1.1 * max(np.ptp(np.hstack([(s.x, s.y) for s in d.strokes]), axis=1).max() for d in drawings)
    for place, drawing in enumerate(drawings):
        strokes += [Stroke(s.x + place % 4 * pitch, s.y + place // 4 * pitch, s.t) for s in drawing.strokes]
    return strokes


def scribble():
    chance = np.random.default_rng(0)
    return [Stroke(*chance.normal(0, 8, (2, chance.choice((5, 40, 400)))).cumsum(1)) for _ in range(150)]


def updates(mode, pages):
    for page in pages:
        engine = DiagramEngine(mode)
        for stroke in page:
            began = clock()
            engine.add(stroke)
            yield 1000 * (clock() - began)


def time_updates():
    print("| ms | Strokes | Median | 99th percentile | Worst |\n|---|---|---|---|---|")
    for mode in SHIPPED:
        load_mode(mode).warm_up()
        full = [drawing for drawing in drawings_of(mode) if len(drawing.symbols) >= 8]
        ten = full[:: len(full) // 10][:10]
        runs = {"": [d.strokes for d in ten], ", ten on a page": [tiled(ten)], ", scribble": [scribble()]}
        for name, pages in runs.items():
            times = list(updates(mode, pages))
            figures = " | ".join(f"{ms:.1f}" for ms in np.percentile(times, (50, 99, 100)))
            print(f"| {mode}{name} | {len(times)} | {figures} |", flush=True)


def time_training():
    print("| Seconds | From the description | Adapting to labelled ink |\n|---|---|---|")
    for mode in SHIPPED:
        seconds = []
        for lesson in (Lesson([], from_scratch=True), Lesson(drawings_of(mode))):
            began = clock()
            load_trainer(mode).fit(lesson)
            seconds.append(f"{clock() - began:.0f}")
        print(f"| {mode} |", " | ".join(seconds), "|", flush=True)


if __name__ == "__main__":
    time_training() if "train" in sys.argv else time_updates()
