"""What a host needs, checked by trying it."""

import os
import shutil
from collections.abc import AsyncIterator
from dataclasses import dataclass

from harness.runtimes import DEFAULTS, RUNTIMES
from images.cache import cache_folder
from sandbox.host import SandboxError

_DISK_BYTES = 2 * 10**9
_MEMORY_BYTES = 2 * 10**9


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    detail: str
    needed: bool = True
    """False for what only some tasks need, and for a runtime if another one works."""


async def _runtime(name: str) -> tuple[bool, str]:
    try:
        return True, await RUNTIMES[name].check()
    except SandboxError as error:
        return False, str(error)


def _clusters(runtime: str) -> Finding:
    try:
        RUNTIMES[runtime].check_clusters()
    except SandboxError as error:
        return Finding("Kubernetes tasks", False, str(error), needed=False)
    return Finding("Kubernetes tasks", True, "root, containerd and nftables", needed=False)


async def examine() -> AsyncIterator[Finding]:
    tried = {name: await _runtime(name) for name in RUNTIMES}
    default = next((name for name in DEFAULTS if tried[name][0]), None)
    for name, (ok, detail) in tried.items():
        shown = f"{detail} (the default)" if name == default else detail
        yield Finding(f"runtime {name}", ok, shown, needed=name in DEFAULTS and not default)
    yield _clusters(default or "local")
    cache = cache_folder()
    free = shutil.disk_usage(cache).free
    advice = "" if free >= _DISK_BYTES else "; the images need 2 GB, so free some or set FSBENCH_CACHE"
    yield Finding("cache", free >= _DISK_BYTES, f"{cache}, {free / 1e9:.0f} GB free{advice}")
    if os.statvfs(cache).f_flag & getattr(os, "ST_NOEXEC", 0):
        yield Finding("cache mount", False, "it is mounted noexec; set FSBENCH_CACHE to a folder that is not")
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    size = f"{os.cpu_count()} cores, {memory / 1e9:.0f} GB of memory"
    yield Finding("size", memory >= _MEMORY_BYTES, size if memory >= _MEMORY_BYTES else f"{size}; a trial needs 2 GB")
