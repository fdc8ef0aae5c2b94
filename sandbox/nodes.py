"""What Kubernetes nodes need of a host, and the namespaces in which their launcher runs. They alone run as root."""

import asyncio
import hashlib
import os
import shutil
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path

from sandbox.host import SandboxError
from sandbox.pod import lend, short_address

PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

_PACKAGES = {
    "containerd": ("containerd", "containerd-shim-runc-v2", "ctr"),
    "runc": ("runc",),
    "nftables": ("nft",),
    "iproute2": ("ip",),
    "util-linux": ("nsenter", "pivot_root", "unshare"),
    "mount": ("mount", "umount"),
    "hostname": ("hostname",),
    "bash": ("bash",),
}
"""Debian's, to the programs of each. conda-forge lacks them."""
_UNSHARE = ("unshare", "--mount", "--pid", "--net", "--ipc", "--uts", "--fork", "--kill-child", "--mount-proc")


class NotRunnableError(SandboxError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"not runnable here: a Kubernetes cluster needs {cause}")


def check_host() -> None:
    needs = [] if os.getuid() == 0 else ["root"]
    if lacking := [name for name, own in _PACKAGES.items() if not all(shutil.which(p, path=PATH) for p in own)]:
        needs.append(f"programs that this host lacks (apt-get install {' '.join(lacking)})")
    if needs:
        raise NotRunnableError(" and ".join(needs))
    tried = subprocess.run([*_UNSHARE, "nft", "add table ip trial"], env={"PATH": PATH}, capture_output=True, text=True)
    if tried.returncode:
        raise NotRunnableError(f"namespaces and nftables, which this host refuses ({tried.stderr.strip()})")
    if not any(os.access(Path("/sys/fs/cgroup", tree, "cgroup.procs"), os.W_OK) for tree in (".", "memory")):
        raise NotRunnableError("cgroups that it can write to; start this container with --privileged")


@cache
def host_programs() -> dict[str, str]:
    """Their digests."""
    paths = {name: shutil.which(name, path=PATH) for own in _PACKAGES.values() for name in own}
    return {
        name: f"sha256:{hashlib.sha256(Path(path).read_bytes()).hexdigest()}" for name, path in paths.items() if path
    }


@asynccontextmanager
async def privileged(module: str, address: Path, arguments: Sequence[Path]) -> AsyncIterator[None]:
    """Run a Python module as the first process of new namespaces, until the block or this process ends.

    Its first argument is a socket that listens at `address`, which sandboxes may use.
    """
    libraries = {name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"}
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener, short_address(address) as short:
        listener.bind(short)
        listener.listen(128)
        address.chmod(0o600)
        lend(address.parent)
        process = await asyncio.create_subprocess_exec(
            *(*_UNSHARE, sys.executable, "-P", "-m", module, str(listener.fileno()), *map(str, arguments)),
            env={"PATH": PATH, "PYTHONPATH": str(Path(__file__).parent.parent), **libraries},
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            start_new_session=True,
        )
    assert process.stdin
    try:
        yield
    finally:
        process.stdin.close()
        await process.wait()
        address.unlink(missing_ok=True)
