from __future__ import annotations

import asyncio
import json
import os
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING

from pydantic import JsonValue

from formats.evidence import OPERATOR
from formats.kubernetes import LAUNCHER_FOLDER, REGISTRY, ClusterSettings
from sandbox.bubblewrap import ENVIRONMENT
from sandbox.confined import Confined, View
from simcloud.clusters.layout import API_PORT
from simcloud.clusters.link import Launched, LauncherError, Link
from simcloud.clusters.models import ClusterSpec
from simcloud.kit.errors import NotFoundError
from simcloud.releases import builds
from simcloud.releases.logic import Releases
from simcloud.resources import Address, Controller
from simcloud.tools import Tools

if TYPE_CHECKING:
    from simcloud.cloud import Cloud
    from simcloud.clusters.api import Api

URL = f"https://127.0.0.1:{API_PORT}"

_PACK = Path(__file__).with_name("pack_image.sh")
_LOOKING_SECONDS = 0.5
_IMAGE: dict[str, JsonValue] = {
    "User": "1000:1000",
    "WorkingDir": "/app",
    "Env": [*(f"{name}={value}" for name, value in ENVIRONMENT.items()), "SIMCLOUD_BUILT=/built"],
}


class Clusters(Controller[ClusterSpec]):
    kind = "cluster"
    api: Api
    """With the operator's rights."""
    launched: Launched

    def __init__(self, cloud: Cloud) -> None:
        super().__init__(cloud)
        self.link, self.tools = Link(Path(LAUNCHER_FOLDER)), Tools(cloud)
        self._cpu_seconds = self._last_count = 0.0
        self._images: dict[str, JsonValue] = {}
        self._off: set[str] = set()

    async def create(self, address: Address, settings: ClusterSettings, audit: int) -> None:
        """It takes over the descriptor `audit`."""
        from simcloud.clusters.api import Api  # It loads aiohttp, which a listing of clusters does without.

        try:
            self.launched = await self.link.create(settings.nodes, audit)
        finally:
            os.close(audit)
        await self.cloud.servers.enter_async_context(self.link.serving(API_PORT))
        self.api = Api(URL, self.launched.authority, self.launched.token)
        self.specs[address] = ClusterSpec(nodes=settings.nodes)
        self._watching = self.cloud.spawn("the cluster's supervisor", self._watch())

    async def kubeconfig(self, address: Address, user: str) -> str:
        token = self.launched.token if user == OPERATOR else await self.link.issue(user)
        return json.dumps(self.launched.kubeconfig(URL, address.name, token), indent=2)

    async def push(self, release: Address, image: str) -> str:
        source, scratch = self.cloud.use(Releases).folder(release), Path(mkdtemp(dir=self.cloud.folder))
        try:
            readable = [folder for folder in (source, builds.output_of(source)) if folder.exists()]
            env = {"LAYER": str(scratch / "layer.tar"), **builds.variables(source)}
            await self.tools.run(release, "packing", _PACK.read_text(), View(source, readable, [scratch]), env)
            with (scratch / "layer.tar").open("rb") as layer:
                digest = await self.link.push(image, layer.fileno(), _IMAGE)
        finally:
            shutil.rmtree(scratch)
        self._images[f"{REGISTRY}/{image}"] = {"digest": digest, "release": release.name}
        return f"{REGISTRY}/{image}@{digest}"

    async def power(self, address: Address, node: str, on: bool) -> None:
        if node not in (nodes := self.spec(address).nodes):
            raise NotFoundError(f"there is no node {node}; the nodes are {', '.join(nodes)}")
        await self.link.power(node, on)
        self._off = self._off - {node} if on else self._off | {node}

    def status(self, address: Address) -> dict[str, JsonValue]:
        return {"url": URL, "powered_off": [*sorted(self._off)], "images": dict(self._images)}

    def usage(self, address: Address) -> dict[str, float]:
        return {"instance": len(self.spec(address).nodes) - len(self._off)}

    def processes(self) -> list[Confined]:
        return list(self.tools.running)

    def cpu_seconds_elsewhere(self) -> float:
        return self._cpu_seconds

    async def hand_off(self) -> None:
        if self.specs:
            with suppress(LauncherError):  # The supervisor reports it.
                await self.link.revoke()

    async def close(self) -> None:
        if self.specs:
            self._watching.cancel()
            await self.api.close()

    async def look(self) -> None:
        try:
            status = await self.link.status()
        except LauncherError as error:
            self.failure = self.failure or str(error)
        else:
            self.failure = self.failure or status["failed"]
            # A node's count starts again when it does.
            self._cpu_seconds += max(status["cpu_seconds"] - self._last_count, 0)
            self._last_count = status["cpu_seconds"]

    async def _watch(self) -> None:
        while not self.failure:
            await asyncio.sleep(_LOOKING_SECONDS)
            await self.look()
        raise LauncherError(self.failure)
