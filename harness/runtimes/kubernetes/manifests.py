"""What the cluster is asked to create. A pod's containers and volumes are fixed, so it has all from the start."""

import socket
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from formats.digest import digest_json
from formats.image import Image, ImageName, Images
from formats.limits import Limits
from harness.runtimes.link import COMMAND
from harness.runtimes.protocol import CREDENTIALS, HOSTS_OF_WORKLOADS, OPERATOR, Shared, bounded_volumes, volume_name
from images.registry import Repository
from sandbox.bubblewrap import UID
from sandbox.warden import SCRATCH

OWNER, HOST = "fsbench/owner", "fsbench/host"
DOOR = "door"
"""An idle container that holds the doors, so that no limit of another's touches them."""
PORTS = {DOOR: 7900, "agent": 7901, "simcloud": 7902, "simsaas": 7903, "verifier": 7904}
SHARED: dict[str, Sequence[Shared]] = {
    "agent": [Shared(CREDENTIALS.volume, CREDENTIALS.path, writable=False)],
    "simcloud": [OPERATOR, CREDENTIALS],
    "simsaas": [OPERATOR],
}
POLICY = {
    "metadata": {"name": "fsbench-trials"},
    "spec": {
        "podSelector": {"matchExpressions": [{"key": OWNER, "operator": "Exists"}]},
        "policyTypes": ["Ingress", "Egress"],
    },
}

_AWAIT_OWNER = Path(__file__).with_name("await_owner.py").read_text()
_FILL = 'while (($#)); do if [[ $2 == - ]]; then cp -a "$3" "$1"; else mkdir -p -m "$2" "$1"; fi || exit; shift 3; done'
_DISKS = "/var/cache/disk"
_DOORS_LIMITS = Limits(cpus=1, memory_mb=256, processes=32, storage_mb=64)
_LEAST = {"cpus": 0.1, "memory_mb": 128}

Object = dict[str, Any]


class _Mount(NamedTuple):
    path: str
    disk: str
    folder: str
    mode: str
    """`-` for a copy of what the image has there."""
    writable: bool = True


def this_host() -> str:
    """A label's value, which a host's name may be too long for."""
    return digest_json(socket.gethostname())[7:39]


def _memory_disks(image: Image, limits: Limits) -> dict[str, int]:
    sizes = {"disk": limits.storage_mb, "shm": 64, "tmp": 256, "scratch": 1024}
    return {f"{image.name}-{disk}": megabytes for disk, megabytes in sizes.items()}


def _mounts(image: Image) -> Iterator[_Mount]:
    """Submitted code may pass through the folders of mode 711, to folders of its own."""
    name = image.name
    yield _Mount("/dev/shm", f"{name}-shm", "shm", "1777")
    for path in image.volumes:
        if path in bounded_volumes(image):
            yield _Mount(path, f"{name}-disk", volume_name(path), "-" if name == "agent" else "711")
        else:
            yield _Mount(path, "kept", name + volume_name(path), "750")
    if name != "agent":
        yield _Mount("/tmp", f"{name}-tmp", "tmp", "700")
    if name in HOSTS_OF_WORKLOADS:
        yield _Mount(SCRATCH, f"{name}-scratch", "scratch", "711")
    for shared in SHARED.get(name, ()):
        yield _Mount(shared.path, "kept", shared.volume, "750", shared.writable)


def _confined(limits: Limits, with_warden: bool = False) -> Object:
    def amounts(cpus: float, memory_mb: float) -> dict[str, str]:
        return {"cpu": f"{cpus * 1000:.0f}m", "memory": f"{memory_mb:.0f}Mi"}

    return {
        "resources": {
            "limits": amounts(limits.cpus, limits.memory_mb),
            "requests": amounts(_LEAST["cpus"], min(limits.memory_mb, _LEAST["memory_mb"])),
        },
        "securityContext": {
            "runAsUser": 0 if with_warden else UID,
            "runAsGroup": UID,
            "readOnlyRootFilesystem": True,
            "allowPrivilegeEscalation": False,
            "capabilities": {"drop": ["ALL"], "add": ["SETUID", "SETGID"] if with_warden else []},
        },
    }


@dataclass(frozen=True)
class PodPlan:
    owner: Path
    images: Images
    limits: Mapping[ImageName, Limits]
    repository: Repository
    password: str

    @property
    def name(self) -> str:
        return f"fsbench-{self.owner.name}"

    def manifest(self, names: Sequence[ImageName]) -> Object:
        """The first of them fills the volumes."""
        images = [self.images.by_name[name] for name in names]
        mounts = [mount for image in images for mount in _mounts(image)]
        sizes = {disk: size for image in images for disk, size in _memory_disks(image, self.limits[image.name]).items()}
        disks = sorted({mount.disk for mount in mounts})
        steps = [word for own in mounts for word in (f"{_DISKS}/{own.disk}/{own.folder}", own.mode, own.path)]
        return {
            "metadata": {
                "name": self.name,
                "labels": {OWNER: self.owner.name, HOST: this_host()},
                "annotations": {OWNER: str(self.owner), "cluster-autoscaler.kubernetes.io/safe-to-evict": "false"},
            },
            "spec": {
                "restartPolicy": "Never",
                "terminationGracePeriodSeconds": 1,
                "automountServiceAccountToken": False,
                "enableServiceLinks": False,
                "hostname": names[0],
                "dnsPolicy": "None",
                "dnsConfig": {"nameservers": ["127.0.0.1"]},
                "nodeSelector": {"kubernetes.io/arch": "amd64", "kubernetes.io/os": "linux"},
                "securityContext": {
                    "seccompProfile": {"type": "RuntimeDefault"},
                    "sysctls": [{"name": "net.ipv4.ip_unprivileged_port_start", "value": "0"}],
                },
                "volumes": [
                    {
                        "name": disk,
                        "emptyDir": {"medium": "Memory", "sizeLimit": f"{sizes[disk]}Mi"} if disk in sizes else {},
                    }
                    for disk in disks
                ],
                "initContainers": [self._filler(images[0], disks, steps)],
                "containers": [self._porter(DOOR, images[0], _DOORS_LIMITS, []), *map(self._container, images)],
            },
        }

    def _filler(self, image: Image, disks: Sequence[str], steps: Sequence[str]) -> Object:
        return {
            "name": "fill",
            "image": self.repository.reference(image),
            "command": ["/usr/bin/bash", "-c", _FILL, "fill", *steps],
            "terminationMessagePolicy": "FallbackToLogsOnError",
            "volumeMounts": [{"name": disk, "mountPath": f"{_DISKS}/{disk}"} for disk in disks],
            **_confined(self.limits[image.name]),
        }

    def _container(self, image: Image) -> Object:
        return self._porter(image.name, image, self.limits[image.name], list(_mounts(image)))

    def _porter(self, name: str, image: Image, limits: Limits, mounts: Sequence[_Mount]) -> Object:
        warden = ["/usr/bin/warden"] if name in HOSTS_OF_WORKLOADS else []
        return {
            "name": name,
            "image": self.repository.reference(image),
            "command": [*warden, "/usr/bin/python3", "-IS", "-c", _AWAIT_OWNER, str(PORTS[name]), *COMMAND],
            "env": [{"name": "PASSWORD", "value": self.password}],
            "terminationMessagePolicy": "FallbackToLogsOnError",
            "volumeMounts": [
                {"name": own.disk, "subPath": own.folder, "mountPath": own.path, "readOnly": not own.writable}
                for own in mounts
            ],
            **_confined(limits, with_warden=bool(warden)),
        }
