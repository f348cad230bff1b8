"""Label delay with many pens, or with a 2,000-stroke scribble: python -m benchmarks.load PENS|scribble."""

import asyncio
import random
import sys
import time
from collections import defaultdict, deque
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import chain

import zmq
import zmq.asyncio
from tests.rig.bench import clocks, run, spread
from tests.rig.daemons import recorded, request, spawned, wait_until_ready, write_config
from tests.rig.pens import packets, serial_pen

from tenpast_drivers.emulated.anoto import DialectB

PERIOD, SECONDS = 1 / 75, 20
[PEN_UP] = DialectB().lift()


@asynccontextmanager
async def ward(folder, names):
    """Yields a function that sends a pen's packets, and the delays from each pen-up to its labels."""
    lifted, delays = defaultdict(deque), defaultdict(list)

    async def send(name, data):
        if data.endswith(PEN_UP) and len(data) % 24:
            lifted[name].append(time.perf_counter())
        await pens[name].send([data])

    async def listen():
        while True:
            name = (await socket.recv_multipart())[0].decode().split("/")[1]
            delays[name].append(time.perf_counter() - lifted[name].popleft())

    async with AsyncExitStack() as stack:
        pens = {name: await stack.enter_async_context(serial_pen(folder, name)) for name in names}
        stack.enter_context(
            spawned(write_config(folder, {n: pen.source for n, pen in pens.items()}), real=True)
        )
        socket = stack.enter_context(stack.enter_context(zmq.asyncio.Context()).socket(zmq.SUB))
        socket.connect(f"ipc://{folder}/data/run/publish")
        socket.subscribe("labels/")
        await wait_until_ready(folder)
        stack.callback(asyncio.create_task(listen()).cancel)
        yield send, delays
        async with asyncio.timeout(60):
            while any(lifted.values()):
                await asyncio.sleep(0.1)
        await asyncio.sleep(0.5)
        assert not (await request(folder, "status"))["faults"]


def without_pause(drawings):
    firmware = DialectB()
    return list(chain.from_iterable(chain.from_iterable(packets(firmware, each)) for each in drawings))


async def many_pens(folder, count, drawings):
    streams = {f"bed{n}": without_pause(random.Random(n).sample(drawings, 8)) for n in range(count)}
    steps = min(round(SECONDS / PERIOD), *map(len, streams.values()))
    async with ward(folder, streams) as (send, delays):
        start = time.perf_counter()
        for step in range(steps):
            for place, (name, stream) in enumerate(streams.items()):
                if (early := start + (step + place / count) * PERIOD - time.perf_counter()) > 0.001:
                    await asyncio.sleep(early)
                await send(name, stream[step])
            await asyncio.sleep(0)
        rate = steps / (time.perf_counter() - start)
    sent = sum(packet != PEN_UP for stream in streams.values() for packet in stream[:steps])
    kept = sum(
        len(stroke) for name in streams for drawing in recorded(folder, name) for stroke in drawing.strokes
    )
    print(f"{count} pens at {rate:.1f} Hz: {kept} of {sent} samples journalled")
    print(f"  pen-up to labels: {spread(list(chain(*delays.values())))}")


async def scribble(folder, drawings):
    firmware, chance, neighbour = DialectB(), random.Random(0), iter(without_pause(drawings))
    async with ward(folder, ["scribble", "clock"]) as (send, delays):
        for number in range(2000):
            x, y = chance.uniform(30, 120), chance.uniform(30, 120)
            points = [
                (x + chance.gauss(0, 3), y + chance.gauss(0, 3), number + i * PERIOD, 0.5) for i in range(20)
            ]
            await send("scribble", b"".join(chain(*map(firmware.touch, points), [PEN_UP])))
            for _ in range(3):
                await asyncio.sleep(PERIOD / 2)
                await send("clock", next(neighbour))
                await asyncio.sleep(PERIOD / 2)
    [drawing] = recorded(folder, "scribble")
    print(f"a scribble at about 25 strokes a second: {len(drawing.strokes)} strokes journalled")
    print(f"  its own labels: {spread(delays['scribble'])}\n  the next bed's: {spread(delays['clock'])}")


async def main(folder):
    drawings = clocks(40)
    if sys.argv[1] == "scribble":
        await scribble(folder, drawings)
    else:
        await many_pens(folder, int(sys.argv[1]), drawings)


if __name__ == "__main__":
    run(main)
