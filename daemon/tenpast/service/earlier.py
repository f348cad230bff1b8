"""Takes up earlier ink: the drawing that the last run left open, and the strokes in a pen's memory."""

import asyncio
from itertools import chain

from tenpast.service import recovery
from tenpast.service.clerk import Clerk
from tenpast.service.desk import Desk
from tenpast.service.faults import Faults
from tenpast.service.labeller import Labeller
from tenpast.service.notebook import Notebook
from tenpast_drivers.driver import steady_time
from tenpast_protocols.pens.events import Stored

JOURNALS_SEARCHED = 1000


def resume(desk: Desk, clerk: Clerk, faults: Faults) -> None:
    if clerk.book.damaged:
        faults.flash("journal", "the casebook is torn or damaged; check the latest tests")
    scribe, gone_back_to = desk.scribe, (each for each in clerk.shelf() if not each.sheet.ended)
    notebooks = chain(gone_back_to, map(Notebook.reopen, desk.recorder.newest(JOURNALS_SEARCHED)))
    notebook = next((each for each in notebooks if each.sheet.live), None)
    if notebook and notebook.damaged:
        faults.flash("journal", f"{notebook.path.name} is torn or damaged; the rest of it is intact")
    if notebook and notebook.sheet.traces and not notebook.sheet.ended:
        was_down = notebook.sheet.pen_is_down
        scribe.resume(notebook, steady_time())
        scribe.commit(steady_time())
        if scribe.drawing and not was_down:
            desk.reread(notebook.sheet)
    scribe.expect(clerk.open is not None)
    scribe.lose("restart")


async def recover(stored: Stored, desk: Desk, clerk: Clerk, labeller: Labeller) -> bool:
    """Returns whether the strokes have all been written to their files."""
    scribe, recorder = desk.scribe, desk.recorder
    while True:
        current = scribe.notebook
        paths = recorder.newest(JOURNALS_SEARCHED)
        if current and current.path in paths:
            paths.remove(current.path)
        if not recorder.recording:  # the files are behind; the strokes stay on the pen
            return False
        older = await asyncio.to_thread(recovery.read_back, paths, stored, scribe.absence)
        while scribe.drawing and scribe.drawing.pen_is_down:
            await asyncio.sleep(0.005)
        if scribe.notebook is current:
            break
    plan = recovery.Recovery(scribe, stored, steady_time(), recorder.new_path)
    for notebook in plan.amend([current, *older] if current else older, clerk.book.filing.boundaries()):
        desk.commit(notebook)
        desk.reread(notebook.sheet)
    for notebook in plan.strays():
        desk.commit(notebook)
        desk.reread(notebook.sheet)
        await asyncio.sleep(0)
        while labeller.backlog and desk.warm.is_set():  # live strokes go in between
            await asyncio.sleep(0.001)
    return recorder.recording
