"""A node: namespaces of its own around containerd, a kubelet and kube-proxy, on a disk that outlasts its power."""

import asyncio
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from formats.kubernetes import MAX_NODES, REGISTRY, NodeSettings
from sandbox import kernel
from sandbox.cgroups import Cgroups
from simcloud.clusters import layout
from simcloud.clusters.launcher.control_plane import NODE_GRACE_SECONDS, PROXY, ControlPlane, filled
from simcloud.clusters.launcher.programs import FILES, Server, run
from simcloud.kit.errors import FailedError

BRIDGE = "nodes"
DISKS = "/mnt/disks"

_UNSHARE = ("unshare", "--mount", "--pid", "--net", "--uts", "--ipc", "--cgroup", "--fork", "--kill-child")
_PROCESSES = 4096


def cgroup_settings(node: NodeSettings) -> dict[str, object]:
    memory, quota = node.memory_mb * 2**20, node.cpus * 100_000
    return {
        "cpu.max": f"{quota} 100000",
        "cpu.cfs_quota_us": quota,
        "pids.max": _PROCESSES,
        "memory.max": memory,
        "memory.limit_in_bytes": memory,
        "memory.swap.max": 0,
    }


@dataclass
class Node:
    name: str
    number: int
    settings: NodeSettings
    root: Path
    cgroups: Cgroups
    programs: Path
    runtime: Path | None
    """What its containers get as `/usr` and `/lib64`, unless their images bring their own."""
    server: Server | None = field(default=None, init=False)
    """None while it is off."""
    _switch: asyncio.Lock = field(default_factory=asyncio.Lock, init=False)

    @property
    def volumes(self) -> list[str]:
        return [f"disk-{number}" for number in range(1, self.settings.volumes + 1)]

    def install(self, control_plane: ControlPlane, container_spec: str, pause: str) -> None:
        self.root.mkdir()
        kernel.mount("disk", str(self.root), "tmpfs", 0, f"size={self.settings.storage_mb}m,mode=755")
        address = layout.node_address(self.number)
        files = {
            "containerd/config.toml": filled("containerd.toml", pause=pause),
            "containerd/container.json": container_spec,
            f"containerd/hosts/{REGISTRY}/hosts.toml": filled("registry.toml", url=layout.REGISTRY_URL),
            "cni/net.d/pods.conflist": filled("pods.conflist", subnet=layout.pods_of(self.number)),
            "kubernetes/authority.crt": control_plane.authority.certificate,
            "kubernetes/kubelet.json": control_plane.kubeconfig(f"system:node:{self.name}"),
            "kubernetes/kubelet.yaml": filled("kubelet.yaml", dns=layout.DNS_SERVICE, lease=NODE_GRACE_SECONDS),
            "kubernetes/proxy.json": control_plane.kubeconfig(PROXY),
            "kubernetes/proxy.yaml": filled("proxy.yaml", pods=layout.PODS),
            "firewall.nft": filled("firewall.nft", pods=layout.PODS),
            "machine-id": secrets.token_hex(16),
            "hosts": f"127.0.0.1 localhost\n{address} {self.name}\n",
            "resolv.conf": "",
            **{name: (FILES / name).read_text() for name in ("passwd", "group", "protocols", "init.sh")},
        }
        for name, text in files.items():
            (self.root / "etc" / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / "etc" / name).write_text(text)
        control_plane.authority.issue(self.root / "etc/kubernetes/kubelet", self.name, addresses=[address])
        for volume in self.volumes:
            (self.root / DISKS[1:] / volume).mkdir(parents=True)

    async def power_on(self) -> None:
        async with self._switch:
            if self.server:
                return
            settings, address = self.settings, layout.node_address(self.number)
            arguments = [self.root, self.programs, self.runtime or "", str(settings.cpus), str(settings.memory_mb)]
            argv = [*_UNSHARE, "bash", FILES / "boot.sh", *arguments, self.name, settings.zone, address]
            server = await Server.start(self.name, self.cgroups, argv, asyncio.subprocess.PIPE)
            assert server.process.stdin and server.process.stdout
            if not await server.process.stdout.readline():
                await server.process.wait()
                raise FailedError(server.last_words)
            self.server = server
            await self._plug_in(server.process.pid)
            server.process.stdin.write(b"\n")

    async def power_off(self) -> None:
        """No process in it gets any warning."""
        async with self._switch:
            server, self.server = self.server, None
            if server and server.process.stdin:
                server.process.stdin.close()
                await server.process.wait()
                self.cgroups.remove_children()

    async def inside_network(self, *argv: str, text: str) -> None:
        async with self._switch:
            if self.server and self.server.running:
                await run("nsenter", f"--net=/proc/{self.server.process.pid}/ns/net", *argv, text=text)

    def last_words(self) -> str:
        logs = sorted((self.root / "var/log").glob("*.log"))
        return "\n".join(f"{self.name}, {log.stem}: {log.read_text(errors='replace')[-600:]}" for log in logs)

    async def _plug_in(self, pid: int) -> None:
        # The old cable of a node that was off goes only when the kernel gets round to it, so each has a new name.
        cable, card = f"cable{pid}", f"02:00:00:00:00:{self.number:02x}"
        outside = [f"link add {cable} type veth peer name eth0 address {card} netns {pid}"]
        await run("ip", "-batch", "-", text="\n".join([*outside, f"link set {cable} master {BRIDGE} up"]))
        others = (number for number in range(1, MAX_NODES + 1) if number != self.number)
        inside = ["link set lo up", f"address add {layout.node_address(self.number)}/24 dev eth0", "link set eth0 up"]
        inside += [f"route add {layout.pods_of(other)} via {layout.node_address(other)}" for other in others]
        inside += [f"route add {layout.SERVICES} dev eth0"]
        await run("nsenter", f"--net=/proc/{pid}/ns/net", "ip", "-batch", "-", text="\n".join(inside))
