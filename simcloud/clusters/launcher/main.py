"""`python -m simcloud.clusters.launcher.main FD OWNER FOLDER SYSTEM SERVERS [RUNTIME...]`

It is the first process of its own process, mount and network namespaces, and exits when its standard input closes. So
the kernel ends the whole cluster when the owner dies. Each method of `_Launcher` is all that its caller can have done.
"""

import asyncio
import os
import signal
import socket
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import JsonValue, TypeAdapter

from formats.kubernetes import Label, NodeSettings
from simcloud.clusters import layout, wire
from simcloud.clusters.launcher.cluster import Cluster, Site
from simcloud.clusters.link import PodSecurity
from simcloud.kit.errors import FailedError

Reply = dict[str, Any]


class _Launcher:
    def __init__(self, site: Site) -> None:
        self.cluster: Cluster | None = None
        self._site = site

    @property
    def _created(self) -> Cluster:
        if not self.cluster:
            raise FailedError("there is no cluster")
        return self.cluster

    async def create(self, given: list[int], nodes: object, pod_security: PodSecurity, enforce_policies: bool) -> Reply:
        if self.cluster:
            raise FailedError("a launcher has one cluster")
        self.cluster = Cluster(self._site, TypeAdapter(dict[Label, NodeSettings]).validate_python(nodes))
        level: PodSecurity = TypeAdapter(PodSecurity).validate_python(pod_security)
        await self.cluster.start(level, enforce_policies, given[0] if given else None)
        return asdict(self.cluster.control_plane.launched)

    async def issue(self, _: list[int], user: str) -> Reply:
        return {"token": self._created.reviews.issue(user)}

    async def revoke(self, _: list[int]) -> Reply:
        self._created.reviews.users.clear()
        return {}

    async def push(self, given: list[int], image: str, config: dict[str, JsonValue]) -> Reply:
        with os.fdopen(given[0], "rb", closefd=False) as layer:
            return {"digest": await asyncio.to_thread(self._created.registry.push, image, layer, config)}

    async def power(self, _: list[int], node: str, on: bool) -> Reply:
        await self._created.power(node, on)
        return {}

    async def status(self, _: list[int]) -> Reply:
        return {"failed": self._created.failure(), "cpu_seconds": self._created.pods_cpu_seconds()}

    async def answer(self, caller: socket.socket) -> None:
        with caller, suppress(OSError):
            message, descriptors = await wire.receive(caller)
            try:
                if message["action"] == "sockets":
                    descriptors += (_balancers_socket() for _ in range(wire.SOCKETS_AT_ONCE))
                    wire.send(caller, {"reply": {}}, descriptors)
                else:
                    actions = (self.create, self.issue, self.revoke, self.push, self.power, self.status)
                    action: Any = {action.__name__: action for action in actions}[message["action"]]
                    wire.send(caller, {"reply": await action(descriptors, **message["request"])})
            except (FailedError, OSError, ValueError) as error:
                wire.send(caller, {"error": str(error)})
            finally:
                for descriptor in descriptors:
                    os.close(descriptor)


def _balancers_socket() -> int:
    """A socket stays in the network in which it was made, whoever holds it."""
    with socket.socket() as made:
        made.setsockopt(socket.IPPROTO_IP, socket.IP_BIND_ADDRESS_NO_PORT, 1)
        made.bind((layout.BALANCERS, 0))
        return made.detach()


async def _serve(listener: socket.socket, launcher: _Launcher) -> None:
    loop, answering = asyncio.get_running_loop(), set[asyncio.Task[None]]()

    def accept() -> None:
        answering.add(task := asyncio.create_task(launcher.answer(listener.accept()[0])))
        task.add_done_callback(answering.discard)

    abandoned = asyncio.Event()
    loop.add_reader(listener, accept)
    loop.add_reader(sys.stdin, abandoned.set)
    await abandoned.wait()
    with suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)  # All others of its own process namespace.
    if launcher.cluster:
        launcher.cluster.remove_cgroups()
    os._exit(0)


def main() -> None:
    if os.getpid() != 1:
        sys.exit("the launcher must be the first process of a process namespace")
    owner, folder, system, servers, *runtime = map(Path, sys.argv[2:])
    os.umask(0o022)
    asyncio.run(
        _serve(socket.socket(fileno=int(sys.argv[1])), _Launcher(Site(owner, folder, system, servers, runtime)))
    )


if __name__ == "__main__":
    main()
