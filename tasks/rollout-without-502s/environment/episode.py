"""Larkspur's cluster, and what is done to it after the handoff."""

import asyncio
import itertools
import secrets
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from parcels import past_parcels

from simcloud.episode.world import World

HERE, SUBMITTED = Path(__file__).parent, Path("/app")
CLUSTER, BALANCER = "prod/cluster/main", "prod/balancer/lockers"

_BALANCER_SECONDS = 3
_BAD_RELEASE_SECONDS = 8
_AWAY_SECONDS = _RECOVERY_SECONDS = 10
_ROLLED_OUT = "kubectl -n lockers rollout status deployment/api --timeout 60s"
_IN_POSTGRES = "kubectl -n data exec postgres-0 -- bash -c"


async def set_up(world: World) -> None:
    with TemporaryDirectory() as folder:
        old = shutil.copytree(HERE / "app", Path(folder, "1.8"), ignore=shutil.ignore_patterns("002_*"))
        shutil.copyfile(HERE / "releases/1.8/parcels.py", old / "lockers/parcels.py")
        await world.call(CLUSTER, "push", source=old, image="lockers:1.8")
    await world.call(CLUSTER, "push", source=HERE / "platform", image="platform:1")
    parcels = "\n".join(f"{parcel}\t{site}" for parcel, site in past_parcels(world.seed).items())
    settings = {"PASSWORD": secrets.token_hex(12), "PARCELS": parcels, "GRACEFUL": world.rebuilt}
    await world.cluster.run((HERE / "set_up.sh").read_text(), HERE, False, **settings)
    await world.call(BALANCER, "put", cluster="main", namespace="lockers", service="api")
    await _steady(world)
    world.observe("seed", world.seed)


async def _pods(world: World) -> list[Any]:
    pods = (await world.cluster.get("/api/v1/namespaces/lockers/pods"))["items"]
    running = (pod for pod in pods if pod["status"]["phase"] == "Running")
    return [pod for pod in running if "deletionTimestamp" not in pod["metadata"]]


async def _steady(world: World) -> None:
    """Until the balancer has two pods, and both answer. Today's pods are ready before they listen."""
    for _ in range(200):
        wanted = {f"{pod['status']['podIP']}:8000" for pod in await _pods(world)}
        if len(wanted) == 2 and wanted == set((await world.call(BALANCER, "get"))["status"]["endpoints"]):
            visits = await world.customers.run("collect", [{}] * 4)
            if all(visit.outcome == "ok" and len(visit.attempts) == 1 for visit in visits):
                return
        await asyncio.sleep(0.3)
    world.refuse("the API did not come up")


async def confirm_defect(world: World) -> str:
    pod = (await _pods(world))[0]["metadata"]["name"]
    ending = asyncio.create_task(world.cluster.run(f"kubectl -n lockers delete pod {pod}"))
    deadline, refused = time.monotonic() + 60, 0
    while not refused and time.monotonic() < deadline:
        visits = await world.customers.run("list_sites", [{}] * 2)
        refused = sum(attempt.status == 502 for visit in visits for attempt in visit.attempts)
        await asyncio.sleep(0.1)
    await ending
    if not refused:
        world.refuse("no request was dropped when a pod ended")
    await _steady(world)
    return "a request got 502 when a pod was replaced"


async def ship(world: World) -> None:
    await world.call(CLUSTER, "push", as_agent=True, source=SUBMITTED, image="lockers:ship")
    upgrade = "helm upgrade lockers chart -n lockers --set image.tag=ship --wait --timeout 60s"
    await world.cluster.run(upgrade, SUBMITTED, as_agent=True)


def _is_api(pod: Any) -> bool:
    owners = pod["metadata"].get("ownerReferences", [])
    return any(owner["kind"] == "ReplicaSet" and owner["name"].rpartition("-")[0] == "api" for owner in owners)


async def inspect(world: World) -> None:
    await world.cluster.run(_ROLLED_OUT)
    await asyncio.sleep(_BALANCER_SECONDS)
    pods = await _pods(world)
    world.observe("pods", {pod["metadata"]["name"]: _is_api(pod) for pod in pods})
    containers = [own for pod in pods if _is_api(pod) for own in pod["spec"]["containers"] if own["name"] == "api"]
    world.observe("has liveness", bool(containers) and all("httpGet" in c.get("livenessProbe", {}) for c in containers))
    await world.customers.run("drop_off", [{}] * 8)


async def restart(world: World) -> None:
    await world.cluster.run(f"kubectl -n lockers rollout restart deployment/api; {_ROLLED_OUT}")


async def redeploy(world: World) -> None:
    revision = "$(helm status lockers -n lockers -o json | jq .version)"
    rollback = f"helm rollback lockers {revision} -n lockers --force-conflicts --wait --timeout 60s"
    await world.cluster.run(rollback, as_agent=True)


async def bad_release(world: World) -> None:
    before = {pod["metadata"]["uid"] for pod in await _pods(world)}
    await world.cluster.run("kubectl -n lockers set env deployment/api -c api DATABASE_HOST=nowhere.data")
    await asyncio.sleep(_BAD_RELEASE_SECONDS)
    world.observe("pods lost", len(before - {pod["metadata"]["uid"] for pod in await _pods(world)}))
    await world.cluster.run(f"kubectl -n lockers rollout undo deployment/api; {_ROLLED_OUT}")


async def neighbours(world: World) -> None:
    if len(pods := [pod["metadata"]["name"] for pod in await _pods(world) if _is_api(pod)]) < 2:
        world.refuse("the API does not have two pods")
    printed = await world.cluster.run((HERE / "try_network.sh").read_text(), HERE, API=pods[0], OTHER_API=pods[1])
    world.observe("network", {pair: state for pair, _, state in (line.partition("=") for line in printed.split())})


async def _containers(world: World) -> set[str]:
    states = (state for pod in await _pods(world) if _is_api(pod) for state in pod["status"]["containerStatuses"])
    return {state["containerID"] for state in states if "running" in state["state"]}


async def database_away(world: World) -> None:
    await world.customers.stop()
    before = await _containers(world)
    await world.cluster.run(f"{_IN_POSTGRES} 'touch /tmp/away; pg_ctl stop -D /data/postgres --mode fast'")
    try:
        back_at = time.monotonic() + _AWAY_SECONDS
        while time.monotonic() < back_at:
            await asyncio.gather(world.customers.run("list_sites", [{}]), asyncio.sleep(0.5))
    finally:
        await world.cluster.run(f"{_IN_POSTGRES} 'rm /tmp/away; until pg_isready -h /tmp; do sleep 0.1; done'")
    deadline, works = time.monotonic() + _RECOVERY_SECONDS, False
    while not works and time.monotonic() < deadline:
        works = all(visit.outcome == "ok" for visit in await world.customers.run("collect", [{}] * 4))
    world.observe("database away", {"restarted": len(before - await _containers(world)), "recovered": works})


async def read_back(world: World) -> None:
    [first] = await world.customers.run("collect", [{}])
    if not first.reads:
        world.refuse(f"the API does not answer: {first.error}")
    parcels = [*past_parcels(world.seed), *world.customers.acknowledged]
    await world.customers.run("take_stock", [{"parcels": [*some]} for some in itertools.batched(parcels, 20)])
