from __future__ import annotations

import asyncio
from collections import defaultdict
from typing import TYPE_CHECKING

from pydantic import JsonValue

from sandbox.confined import Confined
from simcloud.jobs.models import JobSpec, RunRequest
from simcloud.kit.errors import ConflictError, FailedError
from simcloud.releases.logic import Releases
from simcloud.resources import Address, Call
from simcloud.workloads.logic import Workloads
from simcloud.workloads.logs import KEPT_LINES

if TYPE_CHECKING:
    from simcloud.cloud import Cloud


class Jobs(Workloads[JobSpec]):
    database_use = "job"

    def __init__(self, cloud: Cloud) -> None:
        super().__init__(cloud)
        self._runs: defaultdict[Address, list[dict[str, JsonValue]]] = defaultdict(list)
        self._running: dict[Address, Confined] = {}

    async def put(self, call: Call, spec: JobSpec) -> None:
        self.check_identity(call, spec)

    def status(self, address: Address) -> dict[str, JsonValue]:
        return {"running": address in self._running, "runs": list(self._runs[address][-10:])}

    async def run(self, call: Call, request: RunRequest) -> list[str]:
        """Returns what the run printed."""
        address, spec = call.address, self.spec(call.address)
        release = await self.cloud.use(Releases).resolve(call, request)
        origin = f"run-{len(self._runs[address]) + 1}"
        process = self._running[address] = await self.launch(address, origin, spec, release, {}, request.args)
        ending = "exited with status"
        try:
            await asyncio.wait_for(process.wait(), spec.timeout_seconds)
        except TimeoutError:
            ending = f"was killed after {spec.timeout_seconds:g} s, with status"
        finally:
            process.kill()
            del self._running[address]
        status = call.detail["exit"] = await self.ended(process)
        self._runs[address].append({"run": origin, "release": release.name, "exit": status})
        if status:
            raise FailedError("\n".join([f"{origin} {ending} {status}:", *self.logs[address].of(origin, 50)]))
        return self.logs[address].of(origin, KEPT_LINES)

    def cancel(self, address: Address) -> None:
        if address not in self._running:
            raise ConflictError(f"{address.within_project} is not running")
        self._running[address].kill()

    async def hand_off(self) -> None:
        for process in self._running.values():
            process.kill()
