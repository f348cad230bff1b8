"""Hang up every kind of pen in mid-stroke, over 500 times in all: python -m benchmarks.link_drops."""

import asyncio
import os
import random
import time
from math import ceil

from tests.rig.bench import run, spread
from tests.rig.daemons import local_bus, recorded, spawned, until, write_config
from tests.rig.pens import PENS, emulated, line, write

from tenpast_drivers.emulated.bluez import private_bus

DROPS_EACH = ceil(500 / len(PENS))


async def drop_repeatedly(kind, folder, dbus):
    chance, expected, outages, stores = random.Random(0), [], [], kind.startswith("neo")
    async with emulated(kind, folder, dbus) as pen, local_bus(folder) as bus:
        with spawned(write_config(folder, {"bed": pen.source}), real=True):
            await pen.switch_on()
            await until(lambda: bus.status["ready"], 200)
            for drop in range(DROPS_EACH):
                pen.split, cut = chance.random() < 0.5, chance.randint(1, 9)
                await pen.touch(line(3 * drop)[:cut])
                await bus.samples("bed", sum(expected) + cut)
                await asyncio.sleep(0.15)  # a link that is shorter than this is retried ever more slowly
                pen.hang_up()
                await bus.linked("bed", False)
                await write(pen, line(3 * drop)[cut:], line(3 * drop + 1, 4))
                expected.extend([10, 4] if stores else [cut])

                start = time.perf_counter()
                await pen.switch_on()
                await bus.linked("bed")
                outages.append(time.perf_counter() - start)
                await bus.samples("bed", sum(expected))
                await write(pen, line(3 * drop + 2, 6))
                expected.append(6)
                await until(lambda: bus.heard["labels/bed/"][-1]["strokes"] == len(expected))
    [drawing] = recorded(folder, "bed")
    assert [len(stroke) for stroke in drawing.strokes] == expected
    assert stores or sum(gap.cause == "link" for gap in drawing.recording.gaps) == DROPS_EACH
    outcome = "all ink recovered, none twice" if stores else "every gap marked"
    print(f"{kind}: {DROPS_EACH} drops, one drawing, {outcome}; back in {spread(outages)}")


async def main(folder):
    with private_bus(folder) as dbus:
        os.environ["DBUS_SYSTEM_BUS_ADDRESS"] = dbus
        for kind in PENS:
            (folder / kind).mkdir()
            await drop_repeatedly(kind, folder / kind, dbus)


if __name__ == "__main__":
    run(main)
