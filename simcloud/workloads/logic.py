from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from sandbox.confined import Confined, View
from simcloud.identity.logic import ACT_AS, Principals
from simcloud.postgres.logic import Databases, Use
from simcloud.releases import builds
from simcloud.releases.logic import Releases
from simcloud.resources import Address, Call, Controller
from simcloud.secrets.models import MAX_VALUE_LENGTH
from simcloud.workloads.logs import LINE_BYTES, Log
from simcloud.workloads.models import WorkloadSpec

if TYPE_CHECKING:
    from simcloud.cloud import Cloud

_CHUNK_BYTES = 2**16


class Workloads[S: WorkloadSpec](Controller[S]):
    database_use: Use

    def __init__(self, cloud: Cloud) -> None:
        super().__init__(cloud)
        self.logs: defaultdict[Address, Log] = defaultdict(Log)
        self._reading: dict[Confined, asyncio.Task[None]] = {}

    def check_identity(self, call: Call, spec: WorkloadSpec) -> None:
        identity = call.address.in_project("principal", spec.identity)
        self.cloud.authorise(call.principal, ACT_AS, identity)
        self.cloud.use(Principals).spec(identity)

    async def launch(
        self,
        address: Address,
        origin: str,
        spec: WorkloadSpec,
        release: Address,
        env: Mapping[str, str],
        arguments: Sequence[str] = (),
    ) -> Confined:
        """Start the command with what its identity may read at this moment."""
        identity = address.in_project("principal", spec.identity)
        variables = {**spec.env, **env, "SIMCLOUD_RELEASE": release.name, "PYTHONUNBUFFERED": "1"}
        variables["SIMCLOUD_ENVIRONMENT"] = address.environment
        for variable, reference in spec.secrets.items():
            name, _, version = reference.partition("@")
            secret = address.sibling("secret", name)
            variables[variable] = str(await self.cloud.call(identity, secret, "access", {"version": version or None}))
        for variable, name in spec.databases.items():
            database = address.sibling("database", name)
            self.cloud.authorise(identity, "database:connect", database)
            variables[variable] = await self.cloud.use(Databases).url(database, identity, self.database_use)
        folder = self.cloud.use(Releases).folder(release)
        built = [output] if (output := builds.output_of(folder)).exists() else []
        variables |= builds.variables(folder) if built else {}
        command = f'{spec.command.rstrip()} "$@"' if arguments else spec.command
        process = await self.cloud.start(
            View(folder, [folder, *built]), ["/usr/bin/bash", "-c", command, origin, *arguments], variables
        )
        self._reading[process] = self.cloud.spawn("log reader", self._read(address, origin, process))
        return process

    async def ended(self, process: Confined) -> int:
        """Its exit status, once all that it printed has been read."""
        if reading := self._reading.get(process):
            await asyncio.wait([reading])
        return await process.wait()

    def processes(self) -> list[Confined]:
        return list(self._reading)

    async def close(self) -> None:
        for process in self._reading:
            process.kill()
        await asyncio.gather(*self._reading.values(), return_exceptions=True)

    async def _read(self, address: Address, origin: str, process: Confined) -> None:
        log, overlap, unfinished = self.logs[address], b"", b""
        try:
            while chunk := await process.output.read(_CHUNK_BYTES):
                window = overlap + chunk
                for reader in self.cloud.output_readers:
                    reader(address, window)
                overlap = window[-4 * MAX_VALUE_LENGTH :]
                *lines, unfinished = (unfinished[:LINE_BYTES] + chunk).split(b"\n")
                log.write(origin, lines)
                if len(chunk) == _CHUNK_BYTES:  # A flood waits in its pipe, and leaves the router its turn.
                    await asyncio.sleep(0.005)
            log.write(origin, [unfinished] if unfinished else [])
            await process.wait()
        finally:
            del self._reading[process]
