"""kill -9 at 200 random moments while three pens write: python -m benchmarks.kills."""

import asyncio
import random
from contextlib import AsyncExitStack
from itertools import cycle

from tests.rig.bench import clocks, run
from tests.rig.daemons import local_bus, recorded, recorded_ink, spawned, until, write_config
from tests.rig.pens import serial_pen

KILLS, BEDS = 200, ("bed1", "bed2", "bed3")


async def keep_drawing(pen, drawings, running):
    for drawing in cycle(drawings):
        pen.firmware.page += 1
        for stroke in drawing.strokes:
            for sample in zip(stroke.x, stroke.y, stroke.t, stroke.p, strict=True):
                await running.wait()
                await pen.touch([sample])
                await asyncio.sleep(0.0005)
            await pen.lift()


async def main(folder):
    chance, drawings, running = random.Random(0), clocks(12), asyncio.Event()
    async with AsyncExitStack() as stack:
        pens = {bed: await stack.enter_async_context(serial_pen(folder, bed)) for bed in BEDS}
        config = write_config(folder, {bed: pen.source for bed, pen in pens.items()})
        bus = await stack.enter_async_context(local_bus(folder))
        for index, pen in enumerate(pens.values()):
            stack.callback(asyncio.create_task(keep_drawing(pen, drawings[index::3], running)).cancel)
        for _ in range(KILLS):
            last_run = bus.status.get("run")
            with spawned(config, real=True) as daemon:
                await until(lambda last=last_run: bus.status["ready"] and bus.status["run"] != last, 200)
                running.set()
                await asyncio.sleep(chance.uniform(0.01, 0.5))
                daemon.kill()
                running.clear()
        await asyncio.sleep(0.5)

    published = lost = split = damaged = 0
    for bed, pen in pens.items():
        kept = recorded_ink(folder, bed)
        damaged += sum(isinstance(item, Exception) for item in recorded(folder, bed))
        split += max(0, len(kept) - (pen.firmware.page - 1))
        for ink in bus.heard[f"ink/{bed}/"]:
            samples = list(zip(*(ink[channel] for channel in "xytp"), strict=True))
            stroke = kept[ink["drawing"]][ink["stroke"]]
            published += len(samples)
            lost += len(samples) * (stroke[ink["offset"] :][: len(samples)] != samples)
    print(f"{KILLS} kills: {published} samples published, {lost} of them missing from the journals")
    print(f"{split} drawings split by a restart, {damaged} journals damaged")
    assert lost == split == 0


if __name__ == "__main__":
    run(main)
