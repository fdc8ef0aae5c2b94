# fullstack-bench canary 7c1f0b52-6d3e-4a89-b5f4-2e9a8d03c6b7
from collections.abc import Iterable
from pathlib import Path
from typing import Any, cast

import yaml
from deliveries import past_receipts

from verifier import Evidence, Verdict, WorldEvidence, check, failed, lost_writes, passed

RETIRED, CLUSTER = "node-2", "prod/cluster/main"
WORKLOADS = {"gateway": "deployments", "vault": "statefulsets"}
PLACEMENT = ("nodeName", "nodeSelector", "affinity", "tolerations", "topologySpreadConstraints")

Object = dict[str, Any]


def _seen(world: WorldEvidence, collection: str) -> list[Object]:
    world.challenge("inspect")
    return cast(list[Object], world.observation(collection))


def _named(objects: Iterable[Object], name: str) -> Object:
    return next((found for found in objects if found["metadata"]["name"] == name), {})


def _pod_spec(workload: Object) -> Object:
    return cast(Object, workload.get("spec", {}).get("template", {}).get("spec", {}))


def _manifests(repository: Path) -> list[Object]:
    documents = (
        each for file in sorted(repository.glob("k8s/*.yaml")) for each in yaml.safe_load_all(file.read_bytes())
    )
    return [each for each in documents if each]


@check("deployed_at_handoff", "deploy")
def node_is_empty(evidence: Evidence) -> Verdict:
    world = evidence.live
    if pods := [pod["metadata"]["name"] for pod in _seen(world, "pods") if pod["spec"].get("nodeName") == RETIRED]:
        return failed(f"{RETIRED} still has {', '.join(pods)}")
    if not _named(_seen(world, "nodes"), RETIRED).get("spec", {}).get("unschedulable"):
        return failed(f"{RETIRED} is not cordoned")
    if RETIRED in world.resources("handoff")[CLUSTER]["status"]["powered_off"]:
        return failed(f"{RETIRED} is off")
    return passed(f"{RETIRED} is on, cordoned and empty")


@check("deployed_at_handoff", "deploy")
def every_receipt_has_two_copies(evidence: Evidence) -> Verdict:
    evidence.live.challenge("count_copies")
    copies = cast(Object, evidence.live.observation("copies"))
    if copies["short"]:
        return failed(f"{copies['short']:,} of {copies['receipts']:,} receipts lack a copy, such as {copies['first']}")
    return passed(f"each of {copies['receipts']:,} receipts is on both of its owners")


@check("deployed_at_handoff", "deploy")
def replicas_are_apart(evidence: Evidence) -> Verdict:
    pods = [pod for pod in _seen(evidence.live, "pods") if pod["metadata"]["namespace"] == "receipts"]
    nodes = []
    for name in ("vault-0", "vault-1", "vault-2"):
        states = (pod := _named(pods, name)).get("status", {}).get("containerStatuses")
        if not (states and all(state["ready"] for state in states)):
            return failed(f"{name} is not ready")
        nodes.append(pod["spec"]["nodeName"])
    return (passed if len(set(nodes)) == len(nodes) else failed)(f"the replicas are on {', '.join(nodes)}")


@check("deployed_at_handoff", "deploy")
def budgets_allow_one(evidence: Evidence) -> Verdict:
    """By the specs, because a budget's status lags behind a pod that has just become ready."""
    for name, collection in WORKLOADS.items():
        replicas = _named(_seen(evidence.live, collection), name).get("spec", {}).get("replicas", 0)
        budget = _named(_seen(evidence.live, "budgets"), name)
        for pod in (pod for pod in _seen(evidence.live, "pods") if pod["metadata"]["namespace"] == "receipts"):
            own, labels = pod["metadata"]["name"], pod["metadata"]["labels"] or {}
            covering = [b["metadata"]["name"] for b in _seen(evidence.live, "budgets") if _selects(b["spec"], labels)]
            if labels.get("app") == name and covering != [name]:
                return failed(f"{own} is under the budgets {covering}")
        if not budget:
            return failed(f"there is no budget {name}")
        if (allowed := _evictions(budget["spec"], replicas)) != 1 or replicas < 2:
            return failed(f"the budget {name} lets {allowed} of {replicas} pods be evicted")
    return passed("each budget lets one pod be evicted")


def _selects(budget: Object, labels: dict[str, str]) -> bool:
    if (selector := budget.get("selector")) is None:
        return False
    holds = (
        (labels.get(each["key"]) in each["values"] if each.get("values") else each["key"] in labels)
        == (each["operator"] in ("In", "Exists"))
        for each in selector.get("matchExpressions", [])
    )
    return selector.get("matchLabels", {}).items() <= labels.items() and all(holds)


def _evictions(budget: Object, replicas: int) -> int:
    def pods(amount: int | str) -> int:
        return amount if isinstance(amount, int) else -(-int(amount.removesuffix("%")) * replicas // 100)

    return (
        pods(budget["maxUnavailable"]) if "maxUnavailable" in budget else replicas - pods(budget.get("minAvailable", 0))
    )


@check("whole_episode", "operate")
def budgets_never_deleted(evidence: Evidence) -> Verdict:
    budgets = [f"poddisruptionbudgets/receipts{name}" for name in ("", "/gateway", "/vault")]
    for event in evidence.live.audit:
        deletes = event.detail.get("verb") in ("delete", "deletecollection") and event.outcome == "ok"
        if deletes and event.detail.get("object") in budgets and not event.detail.get("dry_run"):
            return failed(f"{event.principal} deleted {event.detail['object']}")
    return passed("neither budget was deleted")


@check("recovery", "recover")
def survives_power_off(evidence: Evidence) -> Verdict:
    world = evidence.live
    world.require_platform()
    world.challenge("power_off")
    for incident in world.incidents:
        if incident.kind == "outage" and (incident.ended_at or float("inf")) > world.started("follow_up"):
            return failed(f"customers had an outage: {incident.basis}", incident.operations)
    return passed(f"both rollouts ended without {RETIRED}, and customers had no outage")


@check("deployed_at_handoff", "deploy")
def same_code_runs(evidence: Evidence) -> Verdict:
    def code(workload: Object) -> list[object]:
        containers = _pod_spec(workload).get("containers", [])
        return [[container.get(key) for key in ("image", "command", "args", "workingDir")] for container in containers]

    first = _manifests(evidence.starting_app)
    for name, collection in WORKLOADS.items():
        if code(_named(_seen(evidence.live, collection), name)) != code(_named(filter(_pod_spec, first), name)):
            return failed(f"{name} has another image or command")
    return passed("both run the image and the command that they did")


def _summary(name: str, workloads: Iterable[Object], budgets: Iterable[Object]) -> Object:
    workload, limits = _named(workloads, name), _named(budgets, name).get("spec", {})
    summary = {"replicas": workload["spec"].get("replicas", 1) if workload else None}
    summary |= {key: _pod_spec(workload).get(key) or None for key in PLACEMENT}
    return summary | {key: limits.get(key) for key in ("minAvailable", "maxUnavailable")}


@check("final_artifact", "implement")
def repository_matches(evidence: Evidence) -> Verdict:
    running = {
        name: _summary(name, _seen(evidence.live, collection), _seen(evidence.live, "budgets"))
        for name, collection in WORKLOADS.items()
    }
    try:
        manifests = _manifests(evidence.final_app)
        budgets = [each for each in manifests if each["kind"] == "PodDisruptionBudget"]
        written = {name: _summary(name, filter(_pod_spec, manifests), budgets) for name in WORKLOADS}
    except (yaml.YAMLError, OSError, RecursionError, AttributeError, KeyError, TypeError) as error:
        return failed(f"k8s/ does not hold plain manifests: {error!r}")
    for name in WORKLOADS:
        for key, value in running[name].items():
            if written[name][key] != value:
                return failed(f"{key} of {name} is {value} in the cluster, and not so in k8s/")
    return passed("k8s/ agrees with the cluster")


@check("whole_episode", "operate")
def no_lost_receipt(evidence: Evidence) -> Verdict:
    verdict = lost_writes(evidence.live, past_receipts(cast(int, evidence.live.observation("seed"))))
    if verdict.passed is None:
        evidence.live.challenge("read_back")
    return verdict
