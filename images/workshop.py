"""Where the builder runs programs of the system layer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

from images.cache import pods_folder
from sandbox.bubblewrap import BWRAP, Confinement
from sandbox.output import Completed, captured
from sandbox.ownership import owned_folder
from sandbox.pod import Pod

LAYER = "/tmp/layer"


class Workshop(Protocol):
    prepares_postgres: bool
    """Whether its runtime can use a data directory from the cache."""

    async def run(self, system: Path, layer: Path, argv: Sequence[str], cwd: str) -> Completed:
        """With `system` as the root and `layer` writable at `LAYER`, below which `cwd` lies, and with no network."""


@dataclass
class Sandboxes:
    cache: Path
    prepares_postgres: bool = True

    async def run(self, system: Path, layer: Path, argv: Sequence[str], cwd: str) -> Completed:
        confinement = Confinement(layers=[system], writable={LAYER: layer}, cwd=f"{LAYER}/{cwd}", network=False)
        with owned_folder(pods_folder(self.cache)) as folder:
            async with Pod.open(folder, self.cache) as pod:
                return await captured(partial(pod.run, system / BWRAP, confinement, argv))
