"""What every driver must do, through its real transport and a real daemon."""

import asyncio
from contextlib import asynccontextmanager

import numpy as np
import pytest
from tests.rig.daemons import (
    journals,
    local_bus,
    recorded,
    recorded_ink,
    serving,
    spawned,
    until,
    write_config,
)
from tests.rig.pens import PENS, emulated, line, write

from tenpast_protocols.journal import framing
from tenpast_protocols.journal.records import Bytes, Linked, Opened


@pytest.fixture(params=PENS)
def kind(request):
    return request.param


@pytest.fixture
def ward(kind, folder, dbus):
    @asynccontextmanager
    async def ward():
        async with emulated(kind, folder, dbus) as pen, serving(folder, {"bed": pen.source}) as bus:
            await pen.switch_on()
            await bus.linked("bed")
            yield pen, bus

    return ward


def lengths(labels):
    return [symbol["value"] for symbol in labels["symbols"]]


@pytest.mark.parametrize("rough", [False, True], ids=["clean", "split and delayed"])
async def test_ink_arrives_in_millimetres_and_is_journalled(ward, folder, rough):
    strokes = [line(0, 12, 0.25), line(1, 1), line(2, 30, 0.75)]
    async with ward() as (pen, bus):
        pen.split, pen.longest_delay = rough, 0.002 * rough
        await write(pen, *strokes)
        assert lengths(await bus.labels("bed", 3)) == [12, 1, 30]
        assert bus.status["ready"]
    [drawing] = bus.ink("bed").values()
    sent, got = np.vstack(strokes), np.vstack(drawing)
    np.testing.assert_allclose(got[:, :2] - got[0, :2], sent[:, :2] - sent[0, :2], atol=0.04)
    np.testing.assert_allclose(got[:, 3], sent[:, 3], atol=0.01)
    assert recorded_ink(folder, "bed") == bus.ink("bed")
    [drawing] = recorded(folder, "bed")
    assert drawing.recording.gaps == ()
    if drawing.recording.timing != "arrival":
        np.testing.assert_allclose(got[:, 2], sent[:, 2], atol=0.001)


async def test_the_journal_names_the_pen_and_holds_its_bytes(ward, folder):
    async with ward() as (pen, bus):
        sent = [packet for sample in line(0) for packet in pen.firmware.touch(sample)]
        await pen.send(sent)
        await bus.samples("bed", 10)
    records = list(framing.decode(journals(folder, "bed")[-1].read_bytes()))
    assert isinstance(records[0], Opened)
    assert (records[0].pen, records[0].driver, records[0].model) == ("bed", pen.source.split(":")[0], "toy")
    assert any(isinstance(record, Linked) for record in records)
    assert b"".join(sent) in b"".join(record.data for record in records if isinstance(record, Bytes))


async def test_a_hang_up_mid_stroke_is_marked_and_the_drawing_goes_on(ward, folder):
    async with ward() as (pen, bus):
        await pen.touch(line(0, 5))
        await bus.samples("bed", 5)
        pen.hang_up()
        cut = await bus.labels("bed", 1)
        assert cut["recording"]["gaps"] == [{"stroke": 0, "offset": 5, "cause": "link"}]
        await bus.linked("bed", False)
        assert "link" in bus.faults("bed")
        await pen.lift()
        await pen.switch_on()
        await bus.linked("bed")
        await write(pen, line(1, 7))
        whole = await bus.labels("bed", 2)
        assert (whole["drawing"], lengths(whole)) == (cut["drawing"], [5, 7])
        assert "link" not in bus.faults("bed")
    assert recorded_ink(folder, "bed") == bus.ink("bed")


async def test_a_dropped_packet_costs_one_sample(ward, kind):
    async with ward() as (pen, bus):
        samples = line(0, 10)
        await pen.touch(samples[:4])
        pen.packets_to_drop = 1
        await write(pen, samples[4:], line(1, 3))
        labels = await bus.labels("bed", 2)
    assert lengths(labels) == [9, 3]
    if kind == "neo":  # the only one that numbers its events
        assert labels["recording"]["gaps"] == [{"stroke": 0, "offset": 4, "cause": "lost events", "lost": 1}]


async def test_a_lost_pen_up_is_marked(ward):
    async with ward() as (pen, bus):
        await pen.touch(line(0, 6))
        pen.packets_to_drop = 1
        await pen.lift()
        await asyncio.sleep(0.7)
        await write(pen, line(2, 4))
        labels = await bus.labels("bed", 2)
    assert lengths(labels) == [6, 4]
    assert [(gap["stroke"], gap["offset"]) for gap in labels["recording"]["gaps"]] == [(0, 6)]


async def test_a_new_page_is_a_new_drawing(ward, kind):
    async with ward() as (pen, bus):
        await write(pen, line(0))
        pen.firmware.page += 1
        await write(pen, line(1))
        await bus.labels("bed", 2)
    assert len(bus.ink("bed")) == (1 if kind == "wacom" else 2)  # a pad knows nothing of its paper


async def test_a_pen_that_is_off_at_the_start_is_waited_for(kind, folder, dbus):
    async with emulated(kind, folder, dbus) as pen, serving(folder, {"bed": pen.source}) as bus:
        await until(lambda: bus.status["warm"])
        await asyncio.sleep(0.1)
        assert not bus.status["ready"]
        await pen.switch_on()
        await until(lambda: bus.status["ready"])
        await write(pen, line(0))
        assert lengths(await bus.labels("bed", 1)) == [10]


async def test_a_killed_daemon_gets_its_pen_back(kind, folder, dbus):
    async with emulated(kind, folder, dbus) as pen:
        for run in range(2):
            async with local_bus(folder) as bus:
                with spawned(write_config(folder, {"bed": pen.source})) as daemon:
                    if run == 0 or kind == "anoto-calling":
                        await until(
                            lambda: bus.status["pens"] and (bus.faults("bed") or kind != "anoto-calling")
                        )
                        await pen.switch_on()
                    await bus.linked("bed")
                    await write(pen, line(run, run + 1))
                    await until(lambda n=run + 1: bus.status["pens"]["bed"]["strokes"] == n)
                    daemon.kill()
    assert [len(stroke) for stroke in recorded(folder, "bed")[0].strokes] == [1, 2]
