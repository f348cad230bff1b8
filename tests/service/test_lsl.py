"""The Lab Streaming Layer outlet, read by liblsl over loopback."""

import asyncio
import json
import socket
import subprocess
import sys

import numpy as np
import psutil
import pytest
from tests.rig.bedside import bedside
from tests.rig.pens import line

from tenpast.lsl.confinement import SETTINGS, confined

pylsl = pytest.importorskip("pylsl")
pylsl.set_config_content(SETTINGS)


def open_inlet(pid, stream):
    ports = {each.laddr.port for each in psutil.Process(pid).net_connections("tcp")}
    found = pylsl.resolve_byprop("name", f"tenpast-bed-{stream}", timeout=20)
    [info] = (each for each in found if any(f"<v4data_port>{port}<" in each.as_xml() for port in ports))
    inlet = pylsl.StreamInlet(info)
    inlet.open_stream(20)
    return inlet


async def pull(inlet, count):
    return await asyncio.to_thread(lambda: [inlet.pull_sample(20) for _ in range(count)])


async def test_samples_and_markers_reach_a_recorder(folder):
    async with bedside(folder) as bed:
        arguments = [sys.executable, "-m", "tenpast", "lsl", f"--data-dir={folder / 'data'}"]
        with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as outlet:
            try:
                assert "bed" in await asyncio.to_thread(outlet.stdout.readline)
                ink, markers = [
                    await asyncio.to_thread(open_inlet, outlet.pid, each) for each in ("ink", "markers")
                ]
                before = pylsl.local_clock()
                await bed.ask("begin_test", test="t", participant="P1")
                told = await pull(markers, 1)
                await bed.write(line(0, 3), line(0.02, 2))
                await bed.ask("finish_test", test="t")
                samples, stamps = zip(*await pull(ink, 5), strict=True)
                told += await pull(markers, 4)
            finally:
                outlet.terminate()
        [strokes] = bed.bus.ink("bed").values()
    assert list(samples) == [[x, y, p, t, n] for n, stroke in enumerate(strokes) for x, y, t, p in stroke]
    assert before - 0.1 < stamps[0] <= stamps[-1] < pylsl.local_clock()
    assert (np.diff(stamps) >= 0).all()
    events = [json.loads(text) for [text], _ in told]
    assert [(each["event"], each.get("value"), each.get("outcome")) for each in events] == [
        ("test", None, None),
        ("drawing", None, None),
        ("label", 3, None),
        ("label", 2, None),
        ("test", None, "completed"),
    ]
    assert "P1" not in str(events)


async def test_a_misspelt_pen_is_not_awaited_in_silence(folder):
    async with bedside(folder):
        arguments = [sys.executable, "-m", "tenpast", "lsl", "--pen=bde", f"--data-dir={folder / 'data'}"]
        with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as outlet:
            try:
                told = await asyncio.to_thread(outlet.stderr.readline)
            finally:
                outlet.terminate()
    assert told == "tenpast: waiting for pen bde; there are bed\n"


def test_every_socket_of_an_outlet_is_tied_to_loopback():
    def sockets():
        return {each.fd for each in psutil.Process().net_connections("inet")}

    before = sockets()
    with confined():
        outlet = pylsl.StreamOutlet(pylsl.StreamInfo("confined", source_id="confined"))
    opened = sockets() - before
    assert len(opened) >= 2
    for descriptor in opened:
        with socket.fromfd(descriptor, socket.AF_INET, socket.SOCK_DGRAM) as own:
            assert own.getsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, 16) == b"lo\0"
    del outlet
