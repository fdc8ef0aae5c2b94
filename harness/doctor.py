"""What a host needs, checked by trying it."""

import os
import platform
import shutil
from collections.abc import AsyncIterator
from dataclasses import dataclass

from harness.runtimes import RUNTIMES
from images.cache import cache_folder
from sandbox.host import SandboxError

_OLDEST_KERNEL = (5, 11)  # The first to allow overlays in a user namespace.
_DISK_BYTES = 2 * 10**9
_MEMORY_BYTES = 2 * 10**9


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    detail: str


async def examine() -> AsyncIterator[Finding]:
    system = f"{platform.system()} {platform.release()} on {platform.machine()}"
    release = tuple(int(part) for part in platform.release().partition("-")[0].split(".")[:2] if part.isdigit())
    supported = (platform.system(), platform.machine()) == ("Linux", "x86_64") and release >= _OLDEST_KERNEL
    yield Finding("system", supported, system if supported else f"{system}; it takes Linux 5.11 or later on x86_64")
    if not supported:
        return
    try:
        await RUNTIMES["local"].check()
    except SandboxError as error:
        yield Finding("sandboxes", False, str(error))
    else:
        yield Finding("sandboxes", True, "user, mount, process and network namespaces work")
    cache = cache_folder()
    free = shutil.disk_usage(cache).free
    advice = "" if free >= _DISK_BYTES else "; the images need 2 GB, so free some or set FSBENCH_CACHE"
    yield Finding("cache", free >= _DISK_BYTES, f"{cache}, {free / 1e9:.0f} GB free{advice}")
    if os.statvfs(cache).f_flag & os.ST_NOEXEC:
        yield Finding("cache mount", False, "it is mounted noexec; set FSBENCH_CACHE to a folder that is not")
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    size = f"{len(os.sched_getaffinity(0))} cores, {memory / 1e9:.0f} GB of memory"
    yield Finding("size", memory >= _MEMORY_BYTES, size if memory >= _MEMORY_BYTES else f"{size}; a trial needs 2 GB")
