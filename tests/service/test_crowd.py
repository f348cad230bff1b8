"""More pens at once than take a turn, or than there are threads to sync."""

from contextlib import AsyncExitStack

from tests.rig.daemons import recorded_ink, serving, until
from tests.rig.pens import line, serial_pen

from tenpast_drivers import storage


async def test_a_crowds_ink_is_whole_in_order_and_synced(folder, monkeypatch):
    synced, sync = [], storage.sync_filesystem
    monkeypatch.setattr(storage, "sync_filesystem", lambda path: synced.append(sync(path)))
    async with AsyncExitStack() as stack:
        pens = {f"bed{n}": await stack.enter_async_context(serial_pen(folder, f"{n}")) for n in range(80)}
        bus = await stack.enter_async_context(serving(folder, {n: pen.source for n, pen in pens.items()}))
        await until(lambda: bus.status["ready"])
        for number in range(3):
            for sample in line(number, 12):
                for pen in pens.values():
                    await pen.send(pen.firmware.touch(sample))
                await bus.samples("bed0", 12 * number + 1)
            for pen in pens.values():
                await pen.send(pen.firmware.lift())
        for name in pens:
            assert [each["value"] for each in (await bus.labels(name, 3))["symbols"]] == [12, 12, 12]
            assert bus.ink(name) == recorded_ink(folder, name)
        await until(lambda: synced)
        assert not bus.status["faults"]
