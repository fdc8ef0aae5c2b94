from __future__ import annotations

import asyncio
import itertools
import socket
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

import aiohttp
from pydantic import JsonValue

from simcloud.kit.errors import ConflictError, FailedError, NotFoundError
from simcloud.releases.logic import Releases
from simcloud.resources import Address, Call
from simcloud.services.deployment import Deployment, blend
from simcloud.services.instances import Instance, Revision
from simcloud.services.models import ServiceSpec
from simcloud.workloads.logic import Workloads

if TYPE_CHECKING:
    from simcloud.cloud import Cloud

ROUTER_PORT = 8080
ROUTER_URL = f"http://127.0.0.1:{ROUTER_PORT}"

_INSTANCE_PORTS = range(20_000, 30_000)  # Below the ports that the kernel gives to outgoing connections.


def url_of(service: Address) -> str:
    return f"{ROUTER_URL}/{service.project}/{service.environment}/{service.name}"


class Services(Workloads[ServiceSpec]):
    database_use = "service"

    def __init__(self, cloud: Cloud) -> None:
        super().__init__(cloud)
        self.deployments: dict[Address, Deployment] = {}
        self._ports = itertools.cycle(_INSTANCE_PORTS)
        self._numbers = itertools.count(1)

    @cached_property
    def session(self) -> aiohttp.ClientSession:
        # A new connection each time: on a kept one that the instance closes, a POST fails through nobody's fault.
        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, force_close=True),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            skip_auto_headers=["Accept", "Accept-Encoding", "Content-Type", "User-Agent"],
        )
        # Or a GET that kills its instance is sent again, and kills the next. aiohttp has no public switch.
        session._retry_connection = False
        return session

    async def put(self, call: Call, spec: ServiceSpec) -> None:
        address = call.address
        self.check_identity(call, spec)
        if address not in self.deployments:
            self.deployments[address] = Deployment(partial(self._start, address), self.cloud.spawn, self.logs[address])
        elif not self.deployments[address].split:
            return
        elif spec == self.spec(address).model_copy(update={"instances": spec.instances}):
            await self.scale(address, spec.instances)
        else:
            await self.deploy(call, self.serving(address).release, 100, spec)

    async def delete(self, call: Call) -> None:
        await self.deployments[call.address].shift({}, 0)
        del self.deployments[call.address]

    def status(self, address: Address) -> dict[str, JsonValue]:
        deployment = self.deployments[address]
        revisions: list[JsonValue] = [
            {
                "revision": revision.number,
                "release": revision.release.name,
                "digest": self.cloud.use(Releases).spec(revision.release).digest,
                "percent": round(deployment.split.get(revision, 0)),
                "instances": [instance.name for instance in revision.instances],
            }
            for revision in deployment.revisions
        ]
        return {"url": url_of(address), "revisions": revisions}

    def serving(self, address: Address) -> Revision:
        """The one revision that gets all requests."""
        self.spec(address)
        revisions = list(self.deployments[address].split)
        if len(revisions) != 1:
            state = "splits its requests; give one revision all of them" if revisions else "has not been deployed"
            raise ConflictError(f"{address.within_project} {state}")
        return revisions[0]

    def revision(self, address: Address, number: int) -> Revision:
        for revision in self.deployments[address].revisions:
            if revision.number == number:
                return revision
        raise NotFoundError(f"{address.within_project} has no revision {number}")

    async def deploy(self, call: Call, release: Address, percent: int, spec: ServiceSpec | None = None) -> None:
        deployment, spec = self.deployments[call.address], spec or self.spec(call.address)
        if percent < 100:
            self.serving(call.address)
        revision = Revision(len(deployment.revisions) + 1, release, spec)
        deployment.revisions.append(revision)
        call.detail.update(release=release.name, revision=revision.number, percent=percent)
        await deployment.shift(blend(deployment.split, {revision: 100}, percent / 100), spec.instances)

    async def route(self, call: Call, split: dict[Revision, float]) -> None:
        """The spec follows a revision that gets all requests, so that the next deploy starts from what is serving."""
        call.detail["split"] = {str(revision.number): share for revision, share in split.items()}
        size = self.spec(call.address).instances
        await self.deployments[call.address].shift(split, size)
        if len(split) == 1:
            self.specs[call.address] = next(iter(split)).spec.model_copy(update={"instances": size})

    async def scale(self, address: Address, size: int) -> None:
        await self.deployments[address].shift(self.deployments[address].split, size)
        self.specs[address] = self.spec(address).model_copy(update={"instances": size})

    async def close(self) -> None:
        await asyncio.gather(*(deployment.shift({}, 0) for deployment in self.deployments.values()))
        await super().close()
        await self.session.close()

    async def _start(self, address: Address, revision: Revision) -> Instance:
        name, port, spec = f"r{revision.number}-i{next(self._numbers)}", self._free_port(), revision.spec
        instance = Instance(name, port, await self.launch(address, name, spec, revision.release, {"PORT": str(port)}))
        ready = False
        try:
            ready = await instance.becomes_ready(self.session, spec)
        finally:
            waited = instance.process.running
            if not ready:
                instance.process.kill()
        if ready:
            return instance
        status = await self.ended(instance.process)
        cause = f"exited with status {status}"
        if waited:
            cause = f"did not answer {spec.readiness_path} with 200 within {spec.readiness_seconds:g} s"
        raise FailedError("\n".join([f"instance {name} {cause}", *self.logs[address].of(name, 20)]))

    def _free_port(self) -> int:
        for port in itertools.islice(self._ports, len(_INSTANCE_PORTS)):
            with suppress(OSError), socket.create_server(("127.0.0.1", port)):
                return port
        raise FailedError("no port is free for a new instance")
