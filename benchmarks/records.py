"""Listing, extracting, erasing and backing up in a large data folder, with a daemon running."""

import asyncio
import shutil
import time

from benchmarks.table import row
from msgspec.structs import replace
from tests.rig.bedside import bedside, command, samples_of, ward
from tests.rig.bench import run
from tests.rig.daemons import journals
from tests.rig.pens import at_75_hz

from tenpast.casebook import entries
from tenpast.casebook.archive import Archive
from tenpast.casebook.casebook import Casebook
from tenpast.training.simulator import demo_clock
from tenpast_protocols.journal import framing

TESTS = 1000


async def fill(folder, count):
    """One signed test is recorded, and then copied. One copy in ten has a correction."""
    async with ward(folder) as bed:
        await bed.ask("begin_test", test="t")
        await bed.write(*samples_of(at_75_hz(demo_clock())))
        await bed.ask("finish_test", test="t")
        await bed.ask("sign_off", test="t", by="Examiner")
    book, first = Casebook(folder / "data", "bed"), journals(folder, "bed")[0]
    records, signed = list(framing.decode(first.read_bytes())), book.path.with_name("t.v1.json").read_text()
    bodies = [framing.unseal(framing.encode(record)[1:-1]) for record in records]
    filed = []
    for number in range(count):
        test, name = f"t{number}", f"{number + 2:06}-{number:012x}"
        renamed = (body.replace(first.stem.encode(), name.encode()) for body in bodies)
        book.journal_path(name).write_bytes(b"".join(map(framing.seal, renamed)))
        book.path.with_name(f"{test}.v1.json").write_text(signed.replace(first.stem, name))
        filed += [entries.BeginTest(test, f"P{number}"), entries.Drawn(name, test=test)]
        filed += [entries.FinishTest(test), entries.SignOff(test)]
        if number % 10 == 0:
            filed.append(entries.Correct(f"c{number}", name, [1], "noise", refs=((name, 1),)))
    book.rewrite(book.ledger.entries + [replace(entry, at=time.time()) for entry in filed])


async def longest_stall(job):
    """How long the job took, and the longest that the daemon's loop had to wait meanwhile."""
    began, worst, task = time.perf_counter(), 0, asyncio.ensure_future(job)
    while not task.done():
        before = time.perf_counter()
        await asyncio.sleep(0.001)
        worst = max(worst, time.perf_counter() - before)
    task.result()
    return time.perf_counter() - began, worst


async def main(folder):
    await fill(folder, TESTS)
    print(f"{TESTS} signed tests of one simulated clock each; pen: emulated")
    async with bedside(folder) as bed:
        for name, arguments in {
            "tests --extract": ["tests", "t5", "--extract", folder / "extract"],
            "backup": ["backup", "--out", folder / "backup"],
        }.items():
            seconds, _ = await longest_stall(command(folder, *arguments))
            row(f"`{name}`, among {TESTS:,} tests", f"{seconds:.2f} s")
        shutil.rmtree(folder / "backup")
        seconds, stall = await longest_stall(bed.mend("erase", test="t5"))
        row("Erasing one of them", f"{seconds:.2f} s", f"Other pens wait at most {1000 * stall:.0f} ms")
        seconds, stall = await longest_stall(bed.mend("undo", undoes=await bed.mend("swap", test="t6")))
        row("Undoing a swap", f"{seconds:.3f} s", f"Other pens wait at most {1000 * stall:.0f} ms")
    began = time.perf_counter()
    found = list(Archive().filed(folder / "data"))
    listed = time.perf_counter()
    for each in found[:100]:
        each.load()
    loading = 10 * (time.perf_counter() - listed)
    row("Reading a filed drawing's journal", f"{loading:.1f} ms", f"Listing them all: {listed - began:.2f} s")


if __name__ == "__main__":
    run(main)
