"""Frames a second in the examiner's view, live and in replay, on a drawing ten times the usual size.

python -m benchmarks.frames
"""

import asyncio
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from benchmarks.table import row
from tests.rig.bedside import browsing, samples_of
from tests.rig.daemons import local_bus, request, spawned, wait_until_ready, write_config
from tests.rig.pens import serial_pen, write
from yarl import URL

from tenpast.training.simulator import demo_clock

STROKES, SAMPLES, SECONDS = 300, 67, 10
FRAME_TIMES = """(seconds) => new Promise((resolve) => {
    const times = [];
    const frame = (now) => times.push(now) && now - times[0] < 1000 * seconds
        ? requestAnimationFrame(frame) : resolve(times);
    requestAnimationFrame(frame);
})"""


def strokes():
    """Clocks drawn over one another, at 75 Hz with a pause after each stroke."""
    drawn = [np.array(stroke) for seed in range(20) for stroke in samples_of(demo_clock(seed))][:STROKES]
    for index, stroke in enumerate(drawn):
        places = np.linspace(0, len(stroke) - 1, SAMPLES)
        x, y = (np.interp(places, range(len(stroke)), stroke[:, axis]) for axis in (0, 1))
        yield list(zip(x, y, index + np.arange(SAMPLES) / 75, [0.5] * SAMPLES, strict=True))


async def draw(pen, strokes):
    for stroke in strokes:
        for sample in stroke:
            await pen.touch([sample])
            await asyncio.sleep(1 / 75)
        await pen.lift()


async def measure(name, page):
    steps = np.diff(await page.evaluate(FRAME_TIMES, SECONDS))
    late = f"{(steps > 25).sum()} of {len(steps)} over 25 ms, worst {steps.max():.0f} ms"
    row(
        f"The viewer with {STROKES} simulated strokes, {name}",
        f"{1000 / steps.mean():.1f} frames a second; {late}",
    )


async def main(folder):
    ink = list(strokes())
    async with serial_pen(folder) as pen, browsing() as visit:
        config = write_config(folder, {"bed": pen.source})
        command = [sys.executable, "-m", "tenpast", "view", "--port=0", f"--config={config}"]
        with (
            spawned(config, real=True),
            subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as viewer,
        ):
            try:
                address = URL(viewer.stdout.readline().split()[-1])
                await wait_until_ready(folder)
                await request(folder, "begin_test", pen="bed", test="large")
                async with local_bus(folder) as bus:
                    await bus.linked("bed")
                    await write(pen, *ink[:-SECONDS])
                    await bus.labels("bed", STROKES - SECONDS)
                page = await visit(address.origin(), address.query["token"], "/#/bed")
                await page.locator("#findings").wait_for()
                await asyncio.gather(draw(pen, ink[-SECONDS:]), measure("live", page))
                await page.get_by_label("Time", exact=True).fill("0.95")
                await page.get_by_role("button", name="Replay").click()
                await measure("replaying", page)
            finally:
                viewer.terminate()


if __name__ == "__main__":
    with TemporaryDirectory(prefix="tenpast-") as name:
        asyncio.run(main(Path(name)))
