import asyncio
import shutil
import subprocess
import sys

import pytest
from tests.rig.bedside import samples_of, ward
from tests.rig.daemons import ROOT

from tenpast.training.simulator import demo_clock

EXAMPLES = ROOT / "examples"
needs_node = pytest.mark.skipif(
    not (shutil.which("node") and (EXAMPLES / "node_modules").is_dir()),
    reason="needs node, and `npm install` in examples/",
)


@pytest.mark.parametrize(
    ("program", "example"),
    [(sys.executable, "subscriber.py"), pytest.param("node", "subscriber.mjs", marks=needs_node)],
    ids=["python", "javascript"],
)
async def test_a_subscriber_hears_a_clock(folder, program, example):
    first, *rest = strokes = samples_of(demo_clock())
    async with ward(folder) as bed:
        endpoint = f"ipc://{folder}/data/run/publish"
        child = await asyncio.create_subprocess_exec(
            program, EXAMPLES / example, endpoint, stdout=subprocess.PIPE
        )
        try:
            async with asyncio.timeout(30):
                listening = asyncio.create_task(child.stdout.readline())
                while not listening.done():  # until it has subscribed
                    await bed.write(first, page=bed.pen.firmware.page + 1)
                    await asyncio.sleep(0.1)
                assert listening.result()
                await bed.write(*rest)
                while f"stroke {len(strokes)} " not in (line := (await child.stdout.readline()).decode()):
                    pass
        finally:
            child.kill()
            await child.wait()
    assert line.split()[0:1] + line.split()[4:] == ["labels/bed/", *map(str, range(1, 13))]


def test_the_engine_can_be_embedded():
    printed = subprocess.check_output([sys.executable, EXAMPLES / "embed.py"], text=True)
    assert all(text in printed for text in ("missing_numeral", "repeated_numeral", "mini_cog: 0 of 2"))
