"""A release's build step. It is submitted code, with no identity and so no secret."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sandbox.confined import Confined, View
from simcloud.kit.errors import FailedError
from simcloud.resources import Address

if TYPE_CHECKING:
    from simcloud.cloud import Cloud

SCRIPT = "build.sh"

# The folder is the build's own, and then open to instances, which may be other users.
_COMMAND = f'mkdir "$SIMCLOUD_BUILT" && bash {SCRIPT} && chmod -R a+rX,go-w "$SIMCLOUD_BUILT"'
_SECONDS = 300
_QUOTED_BYTES = 4000


def output_of(release: Path) -> Path:
    """Beside the source, and never read by the control plane."""
    return release.with_suffix(".built")


def variables(release: Path) -> dict[str, str]:
    return {"SIMCLOUD_BUILT": str(output_of(release) / "files")}


class Builds:
    def __init__(self, cloud: Cloud) -> None:
        self.running: set[Confined] = set()
        self._cloud = cloud

    async def run(self, release: Address, source: Path) -> None:
        output, printed = output_of(source), b""
        output.mkdir(0o700)
        view, env = View(source, [source], [output]), variables(source)
        self.running.add(process := await self._cloud.start(view, ["/usr/bin/bash", "-c", _COMMAND], env))
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS):
                    while chunk := await process.output.read(2**16):
                        printed = (printed + chunk)[-_QUOTED_BYTES:]
                        await asyncio.sleep(0.005)  # A flood waits in its pipe, and leaves the router its turn.
                    await process.wait()
        finally:
            ending = f"was killed after {_SECONDS} s, with status" if process.running else "exited with status"
            process.kill()
            self.running.remove(process)
            self._cloud.spawn("build", _discard_output(process))
        if status := await process.wait():
            raise FailedError(f"{SCRIPT} of {release.name} {ending} {status}:\n{printed.decode(errors='replace')}")


async def _discard_output(process: Confined) -> None:
    await process.output.read()
