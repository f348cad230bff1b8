"""Time live shape correction for each sample, on real shapes and on strokes that never end.

TENPAST_DATA=... python -m benchmarks.shapes
"""

import os
import time
from pathlib import Path

import numpy as np
from benchmarks.table import row

from tenpast import ShapeEngine, Stroke
from tenpast_protocols.files import read_drawings

LONG = 50_000


def microseconds(call, *arguments):
    began = time.perf_counter()
    call(*arguments)
    return 1e6 * (time.perf_counter() - began)


def live(stroke):
    follower = ShapeEngine().follow()
    return [
        microseconds(follower.add, x, y) for x, y in zip(stroke.x.tolist(), stroke.y.tolist(), strict=True)
    ]


def main():
    ShapeEngine().add(Stroke([0, 1], [0, 1]))
    folder, noise = (
        Path(os.environ["TENPAST_DATA"]) / "shapes",
        np.random.default_rng(0).normal(size=(2, LONG)),
    )
    real = [each.strokes[0] for path in sorted(folder.glob("*.jsonl")) for each in read_drawings(path)]
    angles = np.linspace(0, 2 * np.pi, LONG)
    circle = Stroke(100 * np.cos(angles) + noise[0], 100 * np.sin(angles) + noise[1])
    runs = {
        "A sample of a real shape": [each for stroke in real[::4] for each in live(stroke)],
        f"The last 1,000 samples of a circle of {LONG:,}": live(circle)[-1000:],
        f"The last 1,000 samples of a scribble of {LONG:,}": live(Stroke(*noise.cumsum(axis=1)))[-1000:],
        "A whole real shape": [microseconds(ShapeEngine().add, stroke) for stroke in real],
    }
    for name, times in runs.items():
        middle, worst = np.percentile(times, (50, 99))
        target = () if "whole" in name else ("", "200 µs", worst < 200)
        row(name, f"{middle:.0f} µs ({worst:.0f})", *target)


if __name__ == "__main__":
    main()
