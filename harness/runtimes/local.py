"""The `local` runtime: bubblewrap over the unpacked layers, with no daemon."""

import asyncio
import shutil
import socket
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from pydantic import JsonValue

from formats.image import Image, ImageName, Images
from formats.model import Model
from harness.runtimes.protocol import Shared
from images.cache import cache_folder, pods_folder
from sandbox.bubblewrap import Confinement
from sandbox.host import SandboxError
from sandbox.ownership import owned_folder, reap
from sandbox.pod import Pod, Sandbox, Stdio, lend

_POSTGRES_TEMPLATE = "/var/cache/postgres"
_HOSTS_WORKLOADS: tuple[ImageName, ...] = ("simcloud", "verifier")


class _Handle(Model):
    folder: Path
    share: Path
    images: Images
    inits: dict[ImageName, int]


class _Attached:
    def __init__(self, pod: Pod, images: Images, inits: dict[ImageName, int]) -> None:
        self._pod, self._images, self._inits = pod, images, inits

    async def run(
        self,
        container: ImageName,
        argv: Sequence[str],
        stdio: Stdio,
        env: Mapping[str, str] | None = None,
        cwd: str | None = None,
    ) -> int:
        if container not in self._inits:
            raise SandboxError(f"the container {container} is not running")
        image = self._images.by_name[container]
        return await self._pod.enter(
            self._inits[container], argv, stdio, {**image.env, **(env or {})}, cwd or image.workdir
        )


class _LocalGroup(_Attached):
    def __init__(self, pod: Pod, images: Images) -> None:
        super().__init__(pod, images, {})
        self._sandboxes: dict[ImageName, Sandbox] = {}
        self._confinements: dict[ImageName, Confinement] = {}

    async def start(self, container: ImageName, shared: Sequence[Shared] = ()) -> None:
        image = self._images.by_name[container]
        writable = {path: self._volume(f"{container}{path.replace('/', '-')}", image, path) for path in image.volumes}
        readable = {_POSTGRES_TEMPLATE: self._images.postgres_template} if container in _HOSTS_WORKLOADS else {}
        for mount in shared:
            (writable if mount.writable else readable)[mount.path] = self._volume(mount.volume, image, mount.path)
        confinement = self._confinements[container] = Confinement(
            layers=[layer.root for layer in image.layers],
            readable=readable,
            writable=writable,
            hostname=container,
            nesting=container in _HOSTS_WORKLOADS,
        )
        self._sandboxes[container] = await self._pod.start(self._images.bwrap, confinement)
        self._inits[container] = self._sandboxes[container].init

    async def stop(self, container: ImageName) -> None:
        if sandbox := self._sandboxes.pop(container, None):
            del self._inits[container]
            await self._pod.stop(sandbox)

    async def run_beside(self, container: ImageName, argv: Sequence[str], stdio: Stdio) -> int:
        if container not in self._confinements:
            raise SandboxError(f"the container {container} was never started")
        confinement = replace(self._confinements[container], network=False, nesting=False)
        return await self._pod.run(self._images.bwrap, confinement, argv, stdio)

    async def cpu_seconds(self, container: ImageName) -> float:
        return await self._pod.cpu_seconds(self._sandboxes[container])

    async def listen(self, port: int) -> socket.socket:
        return await self._pod.listen(port)

    def handle(self) -> JsonValue:
        handle = _Handle(folder=self._pod.folder, share=self._pod.share, images=self._images, inits=self._inits)
        return handle.model_dump(mode="json")

    async def close(self) -> None:
        await asyncio.gather(*map(self.stop, list(self._sandboxes)))

    def _volume(self, name: str, image: Image, path: str) -> Path:
        folder = self._pod.folder / name
        if not folder.exists():
            folder.mkdir()
            for layer in image.layers:
                if (content := layer.root / path.lstrip("/")).is_dir():
                    shutil.copytree(content, folder, symlinks=True, dirs_exist_ok=True)
            lend(folder)
        return folder


class LocalRuntime:
    async def check(self) -> None:
        with owned_folder(pods_folder(cache_folder())) as folder:
            async with Pod.open(folder, cache_folder()):
                pass

    @asynccontextmanager
    async def open(self, images: Images) -> AsyncIterator[_LocalGroup]:
        with owned_folder(pods_folder(cache_folder())) as folder:
            lend(folder)
            async with Pod.open(folder, cache_folder()) as pod:
                group = _LocalGroup(pod, images)
                try:
                    yield group
                finally:
                    await group.close()

    def attach(self, handle: JsonValue) -> _Attached:
        known = _Handle.model_validate(handle)
        return _Attached(Pod(known.folder, known.share), known.images, known.inits)

    def clean(self) -> int:
        return len(reap(pods_folder(cache_folder())))
