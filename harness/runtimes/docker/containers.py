"""What the engine is asked to create."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from formats.image import Image
from formats.limits import Limits
from harness.runtimes.accounting import CPU_PERIOD, disk_options, memory_bytes, quota
from harness.runtimes.docker.engine import labels
from harness.runtimes.link import COMMAND
from harness.runtimes.protocol import HOSTS_OF_WORKLOADS, Shared, bounded_volumes, volume_name
from sandbox.warden import SCRATCH

DISK = "/var/cache/disk"
"""Where the pod's container has the agent's disk."""
RESOLVER = "127.0.0.1"
LOW_PORTS = {"net.ipv4.ip_unprivileged_port_start": "0"}
"""SimCloud serves DNS, HTTP and HTTPS on their usual ones."""
WARDEN_USER = "0:1000"
WARDEN_CAPABILITIES = ["SETUID", "SETGID"]

Config = dict[str, Any]


def _tmpfs(options: str, mode: str) -> str:
    return f"{options},exec,uid=1000,gid=1000,mode={mode}"


def tmpfs_mounts(image: Image, limits: Limits) -> dict[str, str]:
    """Of a container that is not the agent's. Submitted code may pass through to folders of its own."""
    mounts = {"/tmp": _tmpfs("size=256m", "700")}
    mounts |= dict.fromkeys(bounded_volumes(image), _tmpfs(disk_options(limits), "711"))
    return mounts | ({SCRATCH: _tmpfs("size=1g", "711")} if image.name in HOSTS_OF_WORKLOADS else {})


def _volume(owner: Path, name: str, path: str, writable: bool = True, **options: object) -> Config:
    source, options = f"fsbench-{owner.name}-{name}", {"Labels": labels(owner), **options}
    return {"Type": "volume", "Source": source, "Target": path, "ReadOnly": not writable, "VolumeOptions": options}


def porter(owner: Path, image: Image, network: str, **host: object) -> Config:
    """A container that ends when its owner hangs up, and then removes itself."""
    return {
        "Image": image.tag,
        "Cmd": COMMAND,
        "Labels": labels(owner),
        **dict.fromkeys(("OpenStdin", "StdinOnce", "AttachStdin"), True),
        "HostConfig": {
            "AutoRemove": True,
            "CapDrop": ["ALL"],
            "Init": False,
            "LogConfig": {"Type": "none"},
            "NetworkMode": network,
            "ReadonlyRootfs": True,
            "SecurityOpt": ["no-new-privileges"],
            **host,
        },
    }


def _named(config: Config, name: str) -> Config:
    """It has a network of its own. The engine writes /etc/hosts and /etc/resolv.conf over the image's."""
    config["HostConfig"] |= {
        "ExtraHosts": [f"{name}:127.0.0.1"],
        "Dns": [RESOLVER],
        "DnsSearch": ["."],
        "Sysctls": LOW_PORTS,
    }
    return config | {"Hostname": name}


def pod(owner: Path, agent: Image, limits: Limits) -> Config:
    """It holds the group's network, the doors and the agent's disk, which would otherwise end with a container."""
    options = {
        "type": "tmpfs",
        "device": "disk",
        "o": f"{_tmpfs(disk_options(limits), '700')},nosuid,nodev",
    }
    disk = _volume(owner, "disk", DISK, DriverConfig={"Name": "local", "Options": options})
    return _named(porter(owner, agent, "none", Mounts=[disk]), "agent")


def container(
    owner: Path, image: Image, limits: Limits, shared: Sequence[Shared], pod_id: str | None, disk: str | None
) -> Config:
    """`disk` is the engine's own path to the agent's disk."""
    bounded = bounded_volumes(image)
    mounts = [_volume(owner, mount.volume, mount.path, mount.writable) for mount in shared]
    mounts += [_volume(owner, image.name + volume_name(path), path) for path in image.volumes if path not in bounded]
    if image.name == "agent":
        mounts += [{"Type": "bind", "Source": f"{disk}/{volume_name(path)}", "Target": path} for path in bounded]
    config = porter(
        owner,
        image,
        f"container:{pod_id}" if pod_id else "none",
        Mounts=mounts,
        Tmpfs={} if image.name == "agent" else tmpfs_mounts(image, limits),
        CpuPeriod=CPU_PERIOD,
        CpuQuota=quota(limits),
        Memory=memory_bytes(limits),
        MemorySwap=memory_bytes(limits),
        PidsLimit=limits.processes,
    )
    if image.name in HOSTS_OF_WORKLOADS:
        config |= {"User": WARDEN_USER, "Cmd": ["/usr/bin/warden", *COMMAND]}
        config["HostConfig"]["CapAdd"] = WARDEN_CAPABILITIES
    return config if pod_id else _named(config, image.name)
