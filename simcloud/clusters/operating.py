"""What a task's `episode.py` can do to its cluster, besides the verbs of `sc`."""

import json
from pathlib import Path
from typing import Any

from formats.evidence import OPERATOR
from sandbox.confined import View
from simcloud.cloud import Cloud
from simcloud.clusters.logic import Clusters
from simcloud.resources import Address

_PRELUDE = 'set -euo pipefail\nexport KUBECONFIG=$TMPDIR/kubeconfig\nprintenv CREDENTIALS >"$KUBECONFIG"\n'


class Operating:
    def __init__(self, cloud: Cloud, address: Address, agent: str) -> None:
        self._clusters, self._address, self._agent = cloud.use(Clusters), address, agent

    async def get(self, path: str) -> Any:
        """A path of the API, such as `/api/v1/nodes`."""
        return await self._clusters.api.get(path)

    async def run(self, script: str, folder: Path | None = None, as_agent: bool = False, **variables: object) -> str:
        """Confined bash with `kubectl` and `helm`, in a read-only folder. Returns the end of what it printed.

        Whatever comes from the agent's repository must run `as_agent`. A variable that is no text is passed as JSON.
        """
        env = {name: value if isinstance(value, str) else json.dumps(value) for name, value in variables.items()}
        env["CREDENTIALS"] = await self._clusters.kubeconfig(self._address, self._agent if as_agent else OPERATOR)
        view = View(folder, [folder]) if folder else View()
        return await self._clusters.tools.run(
            self._address, script.strip().splitlines()[0][:80], _PRELUDE + script, view, env
        )
