"""CPU accounting without cgroups. A figure drops when a process ends that none of the others reaps."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def _seconds(processes: Iterable[Path]) -> float:
    ticks = 0
    for process in processes:
        with suppress(OSError):  # It ended meanwhile.
            ticks += sum(map(int, (process / "stat").read_bytes().rpartition(b")")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def _processes(proc: Path) -> list[Path]:
    with suppress(OSError):
        return [process for process in proc.iterdir() if process.name.isdigit()]
    return []


def cpu_seconds(init: int) -> float:
    """Of the sandbox whose first process is `init`."""
    return _seconds(_processes(Path(f"/proc/{init}/root/proc")))


def users_cpu_seconds(uid: int) -> float:
    own = []
    for process in _processes(Path("/proc")):
        with suppress(OSError):
            own += [process] if process.stat().st_uid == uid else []
    return _seconds(own)
