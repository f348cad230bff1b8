"""A screen that shows the kiosk page. Its ink comes through the control socket."""

from tenpast_drivers.driver import Host, PenSpec, steady_time
from tenpast_protocols.errors import ConfigError
from tenpast_protocols.pens.events import Device


class Screen:
    def __init__(self, spec: PenSpec) -> None:
        if spec.where != "web":
            raise ConfigError(f"a kiosk is kiosk:web, not kiosk:{spec.where}")
        self._name = spec.name

    async def run(self, host: Host) -> None:
        host.pen(self._name).receive([Device("kiosk", units="px")], steady_time())
