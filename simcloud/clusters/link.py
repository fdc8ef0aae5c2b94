"""The way to a launcher, and through it into its cluster's network, to which nothing is routed."""

import asyncio
import base64
import socket
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import JsonValue

from formats.kubernetes import LAUNCHER_SOCKET, NodeSettings
from sandbox.pod import short_address
from simcloud.clusters import layout, wire
from simcloud.kit.errors import FailedError

PodSecurity = Literal["baseline", "restricted"]

_RELAYED_CONNECTIONS = 256


class LauncherError(Exception):
    """The launcher has ended, or its cluster did not start. That is never a tenant's doing."""


@dataclass(frozen=True)
class Launched:
    authority: str
    """The certificate that signed the API server's."""
    token: str
    """The operator's."""

    def kubeconfig(self, url: str, name: str, token: str) -> dict[str, JsonValue]:
        cluster: JsonValue = {
            "server": url,
            "certificate-authority-data": base64.b64encode(self.authority.encode()).decode(),
        }
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": name, "cluster": cluster}],
            "users": [{"name": name, "user": {"token": token}}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
            "current-context": name,
        }


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        with suppress(OSError):
            while data := await reader.read(2**16):
                writer.write(data)
                await writer.drain()
    finally:
        writer.close()


class Link:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._spare: list[socket.socket] = []

    async def create(
        self,
        nodes: Mapping[str, NodeSettings],
        audit: int | None = None,
        pod_security: PodSecurity = "restricted",
        enforce_policies: bool = True,
    ) -> Launched:
        """Returns when every node is ready. The API server waits for whoever reads the descriptor `audit`."""
        settings = {name: node.model_dump() for name, node in nodes.items()}
        options = {"pod_security": pod_security, "enforce_policies": enforce_policies}
        try:
            reply, _ = await self._ask("create", [] if audit is None else [audit], nodes=settings, **options)
        except FailedError as error:
            raise LauncherError(f"the cluster did not start: {error}") from None
        return Launched(**reply)

    async def issue(self, user: str) -> str:
        """A token that has the rights that RBAC gives this user."""
        return str((await self._ask("issue", user=user))[0]["token"])

    async def revoke(self) -> None:
        """All that were issued."""
        await self._ask("revoke")

    async def push(self, image: str, layer: int, config: Mapping[str, JsonValue]) -> str:
        """`layer` is the descriptor of a tar. Returns the image's digest."""
        return str((await self._ask("push", [layer], image=image, config=config))[0]["digest"])

    async def power(self, node: str, on: bool) -> None:
        await self._ask("power", node=node, on=on)

    async def status(self) -> dict[str, Any]:
        """`failed` names the part that has ended, if one has. `cpu_seconds` is what all pods have used."""
        return (await self._ask("status"))[0]

    async def dial(self, host: str, port: int, seconds: float | None = None) -> socket.socket:
        """A connection from the balancers' address."""
        if not self._spare:
            self._spare += [socket.socket(fileno=descriptor) for descriptor in (await self._ask("sockets"))[1]]
        connection = self._spare.pop()
        try:
            connection.setblocking(False)
            await asyncio.wait_for(asyncio.get_running_loop().sock_connect(connection, (host, port)), seconds)
        except BaseException:
            connection.close()
            raise
        return connection

    @asynccontextmanager
    async def serving(self, port: int, target: int = layout.API_PORT) -> AsyncIterator[asyncio.Server]:
        """Lead a port of this loopback to one of the control plane's."""
        room = asyncio.Semaphore(_RELAYED_CONNECTIONS)

        async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            try:
                with suppress(OSError, LauncherError):
                    async with room:
                        inner = await asyncio.open_connection(sock=await self.dial(layout.CONTROL_PLANE, target))
                        await asyncio.gather(_copy(reader, inner[1]), _copy(inner[0], writer))
            finally:
                writer.close()

        server = await asyncio.start_server(relay, "127.0.0.1", port)
        try:
            yield server
        finally:
            server.close()
            while self._spare:
                self._spare.pop().close()

    async def _ask(
        self, action: str, descriptors: Sequence[int] = (), **request: object
    ) -> tuple[dict[str, Any], list[int]]:
        try:
            with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as launcher:
                with short_address(self._folder / LAUNCHER_SOCKET) as address:
                    launcher.connect(address)
                wire.send(launcher, {"action": action, "request": request}, descriptors)
                message, received = await wire.receive(launcher)
        except OSError as error:
            raise LauncherError(f"the cluster's launcher cannot be reached: {error.strerror}") from None
        if not message:
            raise LauncherError("the cluster's launcher has ended")
        if "error" in message:
            raise FailedError(message["error"])
        return message["reply"], received
