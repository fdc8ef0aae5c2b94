"""Keeps every node's rules equal to the cluster's NetworkPolicies."""

import asyncio
from collections.abc import Sequence
from functools import partial

from simcloud.clusters.api import Api, Object
from simcloud.clusters.launcher.node import Node
from simcloud.clusters.launcher.policies import ruleset

_COLLECTIONS = ("/apis/networking.k8s.io/v1/networkpolicies", "/api/v1/pods", "/api/v1/namespaces")
_PAUSE_SECONDS = 0.05


class Enforcer:
    def __init__(self, api: Api, nodes: Sequence[Node]) -> None:
        self._api, self._nodes = api, nodes
        self._objects: dict[str, list[Object]] = {collection: [] for collection in _COLLECTIONS}
        self._changed = asyncio.Event()
        self._rules = ruleset([], [], [])

    async def run(self) -> None:
        async with asyncio.TaskGroup() as watches:
            for collection in _COLLECTIONS:
                watches.create_task(self._api.mirror(collection, partial(self._note, collection)))
            while await self._changed.wait():
                self._changed.clear()
                # In a thread, because tenants decide how long it takes, and customers' requests need this loop.
                if (rules := await asyncio.to_thread(ruleset, *self._objects.values())) != self._rules:
                    self._rules = rules
                    await asyncio.gather(*map(self.apply, self._nodes))
                await asyncio.sleep(_PAUSE_SECONDS)

    async def apply(self, node: Node) -> None:
        await node.inside_network("nft", "-f", "-", text=self._rules)

    def _note(self, collection: str, objects: list[Object]) -> None:
        self._objects[collection] = objects
        self._changed.set()
