"""What a runtime provides."""

import socket
from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Protocol

from pydantic import JsonValue

from formats.image import ImageName, Images
from sandbox.pod import Stdio


@dataclass(frozen=True)
class Shared:
    """A volume that several containers mount."""

    volume: str
    path: str
    writable: bool = True


class Executor(Protocol):
    async def run(
        self,
        container: ImageName,
        argv: Sequence[str],
        stdio: Stdio,
        env: Mapping[str, str] | None = None,
        cwd: str | None = None,
    ) -> int:
        """Run a program in a started container, and return its exit status. Cancelling kills it."""


class Group(Executor, Protocol):
    """Containers, one for each image at most, on one network with no way out. Only their volumes are writable."""

    async def start(self, container: ImageName, shared: Sequence[Shared] = ()) -> None:
        """Start it idle. One that was stopped finds its volumes as it left them."""

    async def stop(self, container: ImageName) -> None:
        """Returns once every process in it is gone."""

    async def run_beside(self, container: ImageName, argv: Sequence[str], stdio: Stdio) -> int:
        """Run a program on a container's volumes, running or not, out of its processes' reach and with no network."""

    async def cpu_seconds(self, container: ImageName) -> float:
        """A figure whose rises are the CPU time that the container used."""

    async def listen(self, port: int) -> socket.socket:
        """A listening socket at that port of the containers' loopback, for the caller to serve and close."""

    def handle(self) -> JsonValue:
        """What another process needs for `Runtime.attach`."""


class Runtime(Protocol):
    async def check(self) -> None:
        """Raise `SandboxError`, saying how to fix it, if this host cannot run it."""

    def open(self, images: Images) -> AbstractAsyncContextManager[Group]:
        """Everything in the group ends with the block, or with this process."""

    def attach(self, handle: JsonValue) -> Executor: ...

    def clean(self) -> int:
        """Remove the groups whose owners have died, and return how many."""
