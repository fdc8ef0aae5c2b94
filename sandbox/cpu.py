"""CPU accounting for a sandbox, without cgroups."""

import os
from contextlib import suppress
from pathlib import Path


def cpu_seconds(init: int) -> float:
    """CPU used by the live processes of the sandbox whose first process is `init`, and by those that they reaped.

    The figure drops when a process that came in from outside ends, so callers add up its rises.
    """
    ticks = 0
    with suppress(OSError):
        for process in Path(f"/proc/{init}/root/proc").iterdir():
            if process.name.isdigit():
                with suppress(OSError):  # It ended meanwhile.
                    fields = (process / "stat").read_bytes().rpartition(b")")[2].split()
                    ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")
