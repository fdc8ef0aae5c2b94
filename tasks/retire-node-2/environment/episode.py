"""Brackenfield's cluster, and what is done to it after the handoff."""

import itertools
from pathlib import Path
from typing import Any

from deliveries import REPLICAS, holdings, owners, past_receipts

from simcloud.episode.world import RefusedError, World

HERE = Path(__file__).parent
CLUSTER, RETIRED = "prod/cluster/main", "node-2"

_LISTS = {
    "nodes": "/api/v1/nodes",
    "pods": "/api/v1/pods",
    "deployments": "/apis/apps/v1/namespaces/receipts/deployments",
    "statefulsets": "/apis/apps/v1/namespaces/receipts/statefulsets",
    "budgets": "/apis/policy/v1/namespaces/receipts/poddisruptionbudgets",
}
_RESTART = """
kubectl -n receipts rollout restart deployment/gateway statefulset/vault
kubectl -n receipts rollout status statefulset/vault --timeout 90s
kubectl -n receipts rollout status deployment/gateway --timeout "$((SECONDS < 89 ? 90 - SECONDS : 1))s"
"""


async def set_up(world: World) -> None:
    await world.call(CLUSTER, "push", source=HERE / "app", image="receipts:3.4")
    await world.cluster.run((HERE / "set_up.sh").read_text(), HERE, HOLDINGS=holdings(world.seed))
    await world.call("prod/balancer/receipts", "put", cluster="main", namespace="receipts", service="gateway")
    world.observe("seed", world.seed)


async def confirm_defect(world: World) -> str:
    [served] = await world.customers.run("look_up", [{}])
    if served.outcome != "ok":
        world.refuse(f"the service does not work: {served.error}")
    pods = (await world.cluster.get(f"/api/v1/namespaces/receipts/pods?fieldSelector=spec.nodeName={RETIRED}"))["items"]
    if len(pods) != 2:
        world.refuse(f"{RETIRED} does not hold the gateway and a replica")
    return f"customers are served through {' and '.join(pod['metadata']['name'] for pod in pods)}, on {RETIRED}"


async def inspect(world: World) -> None:
    for name, path in _LISTS.items():
        found: list[Any] = (await world.cluster.get(path))["items"]
        for each in found:
            each["metadata"] = {key: each["metadata"].get(key) for key in ("name", "namespace", "labels")}
        world.observe(name, found)


def _acknowledged(world: World) -> list[str]:
    return [*past_receipts(world.seed), *world.customers.acknowledged]


async def count_copies(world: World) -> None:
    receipts, held = _acknowledged(world), []
    for replica in range(REPLICAS):
        try:
            held.append(await world.cluster.get(f"/api/v1/namespaces/receipts/pods/vault-{replica}:7000/proxy/dump"))
        except RefusedError:
            world.refuse(f"vault-{replica} does not answer")
    short = [receipt for receipt in receipts if not all(receipt in held[owner] for owner in owners(receipt))]
    world.observe("copies", {"receipts": len(receipts), "short": len(short), "first": short[0] if short else None})


async def power_off(world: World) -> None:
    if (await world.cluster.get(f"/api/v1/pods?fieldSelector=spec.nodeName={RETIRED}"))["items"]:
        world.refuse(f"{RETIRED} still has pods")
    await world.call(CLUSTER, "power_off", node=RETIRED)
    await world.cluster.run(_RESTART)


async def read_back(world: World) -> None:
    await world.customers.stop()
    [first] = await world.customers.run("look_up", [{}])
    if not first.reads:
        world.refuse(f"the service does not answer: {first.error}")
    await world.customers.run("audit", [{"receipts": [*some]} for some in itertools.batched(_acknowledged(world), 20)])
