"""What a confined process may see, as arguments for bubblewrap."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

UID = 1000
"""The user and group inside every sandbox."""

BWRAP = "usr/bin/bwrap"
"""In the system layer."""

ENVIRONMENT = {"PATH": "/usr/bin", "HOME": "/tmp", "LANG": "C.UTF-8", "TZ": "UTC", "USER": "dev"}

_SYSTEM = ("/usr", "/bin", "/lib64", "/etc")


@dataclass(frozen=True)
class Confinement:
    """Own user, process, mount, IPC and host-name namespaces, no capabilities, and a read-only root."""

    layers: Sequence[Path] = ()
    """The root, lowest layer first. With none, the caller's own system folders and nothing else."""
    readable: Mapping[str, Path] = field(default_factory=dict)
    writable: Mapping[str, Path] = field(default_factory=dict)
    """Path inside, to the path outside."""
    hostname: str = "sandbox"
    cwd: str = "/"
    scratch: str = "/tmp"
    """A writable folder that ends with it."""
    network: bool = True
    """Whether it shares the caller's network namespace."""
    nesting: bool = False
    """Whether it may start sandboxes of its own."""

    def arguments(self) -> list[str]:
        arguments = ["--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--cap-drop", "ALL"]
        arguments += ["--uid", str(UID), "--gid", str(UID), "--hostname", self.hostname]
        arguments += ["--die-with-parent", "--new-session"]
        if not self.network:
            arguments.append("--unshare-net")
        if not self.nesting:
            arguments.append("--disable-userns")
        arguments += self._root()
        arguments += ["--dev", "/dev", "--size", str(64 * 2**20), "--tmpfs", "/dev/shm", "--remount-ro", "/dev"]
        arguments += ["--proc", "/proc", "--size", str(256 * 2**20), "--tmpfs", self.scratch]
        for flag, mounts in (("--ro-bind", self.readable), ("--bind", self.writable)):
            for inside, outside in mounts.items():
                arguments += [flag, str(outside), inside]
        return [*arguments, "--remount-ro", "/", "--chdir", self.cwd]

    def _root(self) -> list[str]:
        if not self.layers:
            return [word for folder in _SYSTEM for word in ("--ro-bind", folder, folder)]
        if len(self.layers) == 1:  # The kernel refuses a read-only overlay of one layer.
            return ["--ro-bind", str(self.layers[0]), "/"]
        sources = [word for layer in self.layers for word in ("--overlay-src", str(layer))]
        return [*sources, "--ro-overlay", "/"]
