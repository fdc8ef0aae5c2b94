"""One cluster, from nothing to ready nodes."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml
from aiohttp import web

from formats.kubernetes import MAX_NODES, NodeSettings
from sandbox import kernel
from sandbox.cgroups import Cgroups
from simcloud.clusters import layout
from simcloud.clusters.api import Api, Object
from simcloud.clusters.launcher import reviews
from simcloud.clusters.launcher.control_plane import ControlPlane, filled
from simcloud.clusters.launcher.enforcer import Enforcer
from simcloud.clusters.launcher.node import BRIDGE, DISKS, Node, cgroup_settings
from simcloud.clusters.launcher.programs import run
from simcloud.clusters.launcher.registry import Registry
from simcloud.clusters.link import PodSecurity
from simcloud.kit.errors import FailedError

_START_SECONDS = 180
_LOOKING_SECONDS = 0.1
_CONTROL_PLANE_LIMITS = {"memory.max": 2**31, "memory.limit_in_bytes": 2**31}
_COREDNS = "/run/coredns"
"""Every container has it. In an image it would take 50 MB of memory for the registry, and twice that on a node."""
_DISK_OPTIONS = "size=1g,mode=700"
_PLURALS = {"ValidatingAdmissionPolicy": "validatingadmissionpolicies", "StorageClass": "storageclasses"}


@dataclass(frozen=True)
class Site:
    """What the host gives a launcher."""

    owner: Path
    """The folder on whose behalf it has cgroups."""
    folder: Path
    system: Path
    servers: Path
    runtime: Sequence[Path]
    """The layers whose `/usr` every container gets, lowest first."""


def _collection(body: Object) -> str:
    group = f"/apis/{body['apiVersion']}" if "/" in body["apiVersion"] else "/api/v1"
    within = f"/namespaces/{body['metadata']['namespace']}" if "namespace" in body["metadata"] else ""
    return f"{group}{within}/{_PLURALS.get(body['kind'], body['kind'].lower() + 's')}"


def _disk(folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    kernel.mount("disk", str(folder), "tmpfs", 0, _DISK_OPTIONS)
    return folder


async def _serve(routes: Sequence[web.RouteDef], host: str, port: int) -> None:
    (app := web.Application()).add_routes(routes)
    await (runner := web.AppRunner(app, access_log=None)).setup()
    await web.TCPSite(runner, host, port).start()


class Cluster:
    def __init__(self, site: Site, nodes: Mapping[str, NodeSettings]) -> None:
        self._site, self._folder = site, _disk(site.folder)
        self._cgroups: list[Cgroups] = []
        self._enforcing: asyncio.Task[None] | None = None
        programs, runtime = site.servers / "usr", self._folder / "runtime" if site.runtime else None
        self.registry, self.reviews = Registry(_disk(self._folder / "registry")), reviews.Reviews()
        self.control_plane = ControlPlane(self._folder, programs, self._cgroup("control", _CONTROL_PLANE_LIMITS), nodes)
        self.nodes = {
            name: Node(
                name,
                number,
                settings,
                self._folder / f"node-{number}",
                self._cgroup(f"node-{number}", cgroup_settings(settings)),
                programs,
                runtime,
            )
            for number, (name, settings) in enumerate(nodes.items(), start=1)
        }
        self._api = Api(layout.API, self.control_plane.launched.authority, self.control_plane.launched.token)
        self._enforcer = Enforcer(self._api, list(self.nodes.values()))

    async def start(self, pod_security: PodSecurity, enforce_policies: bool, audit: int | None) -> None:
        await self._lay_network()
        await _serve(self.reviews.routes, "127.0.0.1", reviews.PORT)
        await _serve(self.registry.routes, layout.CONTROL_PLANE, layout.REGISTRY_PORT)
        await self.control_plane.start_api(pod_security, audit)
        pause, coredns = await asyncio.to_thread(self._stock_registry)
        container_spec = await self._container_spec()
        await self._until("the API server", self._api.is_ready)
        await self.control_plane.start_controllers()
        for node in self.nodes.values():
            node.install(self.control_plane, container_spec, pause)
        await asyncio.gather(*(node.power_on() for node in self.nodes.values()))
        for body in self._first_objects(pod_security, coredns):
            await self._api.create(_collection(body), body)
        self._enforcing = asyncio.create_task(self._enforcer.run()) if enforce_policies else None
        await self._until("the nodes and DNS", self._is_ready)

    async def power(self, name: str, on: bool) -> None:
        if on:
            await self.nodes[name].power_on()
            await self._enforcer.apply(self.nodes[name])
        else:
            await self.nodes[name].power_off()

    def failure(self) -> str | None:
        """Nothing of it ends by itself."""
        if self._enforcing and self._enforcing.done():
            return f"the controller of NetworkPolicies: {self._enforcing.exception()!r}"
        servers = [*self.control_plane.servers, *(node.server for node in self.nodes.values() if node.server)]
        return next((server.last_words for server in servers if not server.running), None)

    def pods_cpu_seconds(self) -> float:
        return sum(node.cgroups.cpu_seconds("kubepods") for node in self.nodes.values())

    def remove_cgroups(self) -> None:
        for cgroups in self._cgroups:
            cgroups.remove()

    def _cgroup(self, name: str, settings: Mapping[str, object]) -> Cgroups:
        self._cgroups.append(Cgroups.create(self._site.owner, f"{self._folder.name}-{name}", settings, every_tree=True))
        return self._cgroups[-1]

    async def _lay_network(self) -> None:
        steps = ["link set lo up", f"link add {BRIDGE} address 02:00:00:00:00:00 type bridge", f"link set {BRIDGE} up"]
        steps += [f"address add {address}/24 dev {BRIDGE}" for address in (layout.CONTROL_PLANE, layout.BALANCERS)]
        steps += [f"route add {layout.pods_of(n)} via {layout.node_address(n)}" for n in range(1, MAX_NODES + 1)]
        await run("ip", "-batch", "-", text="\n".join(steps))

    def _stock_registry(self) -> tuple[str, str]:
        system = self._site.system
        libraries = {name: system / name for name in ("lib64/ld-linux-x86-64.so.2", "lib64/libc.so.6")}
        pause = self.registry.push_program(
            "pause", {"sleep": system / "usr/bin/sleep", **libraries}, ["/sleep", "infinity"]
        )
        return pause, self.registry.push_program("coredns", {}, [_COREDNS])

    async def _container_spec(self) -> str:
        """containerd's own, and the runtime."""
        spec = json.loads(await run("ctr", "oci", "spec"))
        del spec["process"]["rlimits"]
        options = ["bind", "ro", "nosuid", "nodev"]
        spec["mounts"].append({"destination": _COREDNS, "source": "/opt/kubernetes/bin/coredns", "options": options})
        if layers := self._site.runtime:
            (runtime := self._folder / "runtime").mkdir()
            (empty := self._folder / "empty").mkdir()  # The kernel refuses a read-only overlay of one layer.
            for number, layer in enumerate(layers):  # A path could hold the colon that parts them.
                (self._folder / f"layer-{number}").symlink_to(layer)
            lower = [f"{self._folder}/layer-{number}" for number in reversed(range(len(layers)))]
            kernel.mount("runtime", str(runtime), "overlay", 0, f"lowerdir={':'.join([*lower, str(empty)])}")
            for folder in ("/usr", "/lib64"):
                spec["mounts"].append({"destination": folder, "source": f"/opt/runtime{folder}", "options": options})
        return json.dumps(spec)

    def _first_objects(self, pod_security: PodSecurity, coredns: str) -> Iterator[Object]:
        levels = sorted({pod_security, "restricted"})
        yield from yaml.safe_load_all(filled("confinement.yaml", levels=levels, disks=DISKS))
        replicas = min(len(self.nodes), 2)
        yield from yaml.safe_load_all(filled("dns.yaml", image=coredns, address=layout.DNS_SERVICE, replicas=replicas))
        yield yaml.safe_load(filled("storage.yaml"))
        for node in self.nodes.values():
            for volume in node.volumes:
                share = node.settings.storage_mb // (len(node.volumes) + 1)
                yield yaml.safe_load(filled("volume.yaml", node=node.name, volume=volume, disks=DISKS, megabytes=share))

    async def _is_ready(self) -> bool:
        nodes = (await self._api.get("/api/v1/nodes"))["items"]
        if sum(not node["spec"].get("taints") for node in nodes) < len(self.nodes):
            return False
        dns = await self._api.get("/apis/apps/v1/namespaces/kube-system/deployments/coredns")
        return bool(dns["status"].get("readyReplicas"))

    async def _until(self, what: str, holds: Callable[[], Awaitable[bool]]) -> None:
        try:
            async with asyncio.timeout(_START_SECONDS):
                while not await holds():
                    if failure := self.failure():
                        raise FailedError(failure)
                    await asyncio.sleep(_LOOKING_SECONDS)
        except TimeoutError:
            logs = [server.last_words for server in self.control_plane.servers]
            logs += [node.last_words() for node in self.nodes.values()]
            raise FailedError("\n".join([f"{what} did not get ready in {_START_SECONDS} s", *logs])) from None
