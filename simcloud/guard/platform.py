"""Whether what the benchmark promised the submitted code is there and responsive. If not, failures are nobody's."""

import socket
import time
from contextlib import suppress
from pathlib import Path

import aiohttp
from aiohttp import web

from formats.evidence import PlatformFailed
from sandbox.confined import View
from simcloud.client.operator import socket_path, token_path
from simcloud.cloud import Cloud
from simcloud.postgres.logic import Databases
from simcloud.services.logic import Services

_CONTROL_PORT = 7001


def _simsaas_runs() -> bool:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.setblocking(False)
        try:
            connection.connect(str(socket_path("simsaas")))
        except BlockingIOError:
            return True
        except OSError:
            return False
    return True


class Platform:
    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud
        self._failed: str | None = None
        self._simsaas = aiohttp.ClientSession(connector=aiohttp.UnixConnector(str(socket_path("simsaas"))))
        self._simsaas_cpu = self._busy = 0.0

    def failed(self) -> str | None:
        """The part that has ended, if one has."""
        if not self._failed:
            if self._cloud.use(Databases).crashed:
                self._failed = "Postgres"
            elif not _simsaas_runs():
                self._failed = "SimSaaS"
            if self._failed:
                self._cloud.journal.episode.append(PlatformFailed(at=time.time(), part=self._failed))
        return self._failed

    async def start(self) -> None:
        argv = ["/usr/bin/python3", "-IS", "-c", Path(__file__).with_name("control.py").read_text(), str(_CONTROL_PORT)]
        self._control = await self._cloud.start(View(), argv, {})
        if (greeting := await self._control.output.readline()) != b"listening\n":
            raise RuntimeError(f"the control probe's service did not start: {greeting!r}")

    async def answer_probe(self, _: web.Request) -> web.Response:
        """The control probe takes a customer's way: the router, a confined service, and the providers."""
        async with self._cloud.use(Services).session.get(f"http://127.0.0.1:{_CONTROL_PORT}/") as control:
            status = control.status
        with suppress(aiohttp.ClientError):  # Their death is for `failed` to report.
            headers = {"Authorization": f"Bearer {token_path('simsaas').read_text()}"}
            async with self._simsaas.post("http://simsaas/cpu", headers=headers) as response:
                self._simsaas_cpu = await response.json()
        return web.Response(status=status)

    def busy_since_last_asked(self) -> float:
        """CPU seconds that the control plane and the providers have spent on tenants' requests."""
        earlier, self._busy = self._busy, self._cloud.tenant_work.seconds + self._simsaas_cpu
        return self._busy - earlier
