"""`tenpast demo`."""

from typing import Annotated

from typer import Option

from tenpast_protocols.errors import TenpastError


def demo(
    speed: Annotated[float, Option(min=0.1, help="How many times faster than life the pen draws.")] = 2.0,
    seed: Annotated[int, Option(min=0, help="Which simulated clock it draws.")] = 0,
) -> None:
    """Watch the daemon label a clock that an emulated pen draws."""
    import asyncio
    import subprocess
    import sys
    import threading
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from tenpast.cli.view import View
    from tenpast.client import Client
    from tenpast.training.simulator import demo_clock
    from tenpast_drivers.emulated.anoto import DialectB
    from tenpast_drivers.emulated.ports import SerialPen

    print(
        "Starting a daemon. The first start compiles the recognizer, which can take half a minute.",
        flush=True,
    )
    clock = demo_clock(seed)
    with TemporaryDirectory(prefix="tenpast-") as folder, Client(data_dir=folder) as client:
        pen = SerialPen(DialectB(), Path(folder, "pen"))
        asyncio.run(pen.switch_on())
        hand = threading.Thread(target=lambda: asyncio.run(pen.draw(clock, speed)), daemon=True)
        config, log = Path(folder, "tenpast.toml"), Path(folder, "log")
        config.write_text('data_dir = "."\n')
        command = [sys.executable, "-m", "tenpast", "serve", f"--config={config}", f"--pen=demo={pen.source}"]
        with (
            log.open("w") as stderr,
            subprocess.Popen(command, stderr=stderr) as daemon,
            View(client) as view,
        ):
            try:
                for update in client:
                    if daemon.poll() is not None:
                        raise TenpastError(f"the daemon stopped: {log.read_text().strip()}")
                    if update.kind == "status" and update.message["ready"] and hand.ident is None:
                        hand.start()
                    if hand.ident is not None:
                        view.show(update)
                    labels = client.drawings["demo"].labels if client.drawings else None
                    if labels and labels["strokes"] == len(clock.strokes):
                        break
            finally:
                daemon.terminate()
    print("That was simulated ink, sent as Anoto bytes through a pseudo-terminal and read back over ZeroMQ.")
