"""10,000 clocks through one daemon, watching its memory and descriptors: python -m benchmarks.soak."""

import time
from itertools import chain

import psutil
from tests.rig.bench import clocks, run
from tests.rig.daemons import journals, spawned, subscribed, until, wait_until_ready, write_config
from tests.rig.pens import packets, serial_pen

DRAWINGS = 10_000


async def main(folder):
    async with serial_pen(folder) as pen, subscribed(f"ipc://{folder}/data/run/publish", ["labels/"]) as bus:
        # Neighbours are on different pages, so each is a new drawing.
        streams = [(b"".join(chain(*packets(pen.firmware, each))), len(each.strokes)) for each in clocks(80)]
        with spawned(
            write_config(folder, {"bed": pen.source}, max_bytes_per_second=2**30), real=True
        ) as daemon:
            await wait_until_ready(folder)
            process, start, labels = psutil.Process(daemon.pid), time.perf_counter(), bus.heard["labels/bed/"]
            for number in range(1, DRAWINGS + 1):
                data, strokes = streams[number % len(streams)]
                await pen.send([data])
                await until(lambda strokes=strokes: labels and labels[-1]["strokes"] == strokes)
                labels.clear()
                if number % 1000 == 0 or number == 100:
                    memory, elapsed = process.memory_info().rss / 2**20, time.perf_counter() - start
                    print(
                        f"{number} drawings, {elapsed:.0f} s: {memory:.1f} MiB, {process.num_fds()} open",
                        flush=True,
                    )
    assert len(journals(folder, "bed")) == DRAWINGS


if __name__ == "__main__":
    run(main)
