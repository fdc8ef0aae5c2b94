"""NetworkPolicies as nftables rules. Every node gets the same, on a hook that comes after a Service's NAT."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Network, collapse_addresses, ip_network
from typing import Literal

from simcloud.clusters.api import Object

TABLE = "ip network-policy"

_EVERYWHERE = IPv4Network("0.0.0.0/0")
_PROTOCOLS = {"TCP": "tcp", "UDP": "udp", "SCTP": "sctp"}

Direction = Literal["ingress", "egress"]


@dataclass(frozen=True)
class _Pod:
    address: IPv4Network
    namespace: str
    labels: Mapping[str, str]
    ports: Mapping[tuple[str, str], int]
    """By name and protocol."""


def _pods(objects: Iterable[Object]) -> Iterator[_Pod]:
    """One that has ended still shows its address, which another may have by now."""
    for pod in objects:
        about, status = pod["metadata"], pod.get("status", {})
        if status.get("podIP") and status.get("phase") not in ("Succeeded", "Failed"):
            containers = [*pod["spec"]["containers"], *pod["spec"].get("initContainers", [])]
            ports = (port for container in containers for port in container.get("ports", []) if "name" in port)
            named = {(port["name"], port.get("protocol", "TCP")): port["containerPort"] for port in ports}
            for address in _networks(status["podIP"]):
                yield _Pod(address, about["namespace"], about.get("labels", {}), named)


def _networks(text: str) -> list[IPv4Network]:
    """The cluster has no IPv6. Kubernetes takes some forms that mean nothing, such as leading zeros."""
    try:
        network = ip_network(text, strict=False)
    except ValueError:
        return []
    return [network] if isinstance(network, IPv4Network) else []


def selects(selector: Object, labels: Mapping[str, str]) -> bool:
    def holds(expression: Object) -> bool:
        key, operator = expression["key"], expression["operator"]
        found = key in labels if operator in ("Exists", "DoesNotExist") else labels.get(key) in expression["values"]
        return found == (operator in ("Exists", "In"))

    wanted = selector.get("matchLabels", {})
    return wanted.items() <= labels.items() and all(map(holds, selector.get("matchExpressions", [])))


def _block(block: Object) -> list[IPv4Network]:
    networks = _networks(block["cidr"])
    for hole in (network for text in block.get("except", []) for network in _networks(text)):
        rest = (network for network in networks if not network.subnet_of(hole))
        networks = [
            part for whole in rest for part in (whole.address_exclude(hole) if whole.overlaps(hole) else [whole])
        ]
    return networks


def _set(networks: Iterable[IPv4Network]) -> str:
    return f"{{ {', '.join(map(str, collapse_addresses(networks)))} }}"


class _World:
    def __init__(self, pods: Iterable[Object], namespaces: Iterable[Object]) -> None:
        self._pods = list(_pods(pods))
        self._labels = {each["metadata"]["name"]: each["metadata"].get("labels", {}) for each in namespaces}

    def chosen(self, peer: Object, home: str) -> list[IPv4Network]:
        if "ipBlock" in peer:
            return _block(peer["ipBlock"])
        selector = peer.get("namespaceSelector")
        within = [home] if selector is None else [name for name, own in self._labels.items() if selects(selector, own)]
        near = (pod for pod in self._pods if pod.namespace in within)
        return [pod.address for pod in near if selects(peer.get("podSelector", {}), pod.labels)]

    def passages(
        self, sources: Sequence[IPv4Network], targets: Sequence[IPv4Network], port: Object | None
    ) -> Iterator[str]:
        """A port's name means, for each target, the number that it has there."""
        matches: defaultdict[str, list[IPv4Network]] = defaultdict(list)
        protocol, number = (port or {}).get("protocol", "TCP"), (port or {}).get("port")
        if port is None:
            matches[""] += targets
        elif isinstance(number, str):
            for pod in self._pods:
                if (number, protocol) in pod.ports and any(map(pod.address.subnet_of, targets)):
                    matches[f"{_PROTOCOLS[protocol]} dport {pod.ports[number, protocol]:d} "].append(pod.address)
        else:
            first, last = (number, port.get("endPort", number)) if number else (0, 65535)
            span = f"{first:d}" if first == last else f"{first:d}-{last:d}"
            matches[f"{_PROTOCOLS[protocol]} dport {span} "] += targets
        for match, reached in matches.items():
            if sources and reached:
                yield f"ip saddr {_set(sources)} ip daddr {_set(reached)} {match}return"


def _chain(direction: Direction, policies: Iterable[Object], world: _World) -> Iterator[str]:
    isolated: list[IPv4Network] = []
    for policy in policies:
        spec, home = policy["spec"], policy["metadata"]["namespace"]
        if direction.title() not in spec["policyTypes"]:
            continue
        isolated += (own := world.chosen({"podSelector": spec.get("podSelector", {})}, home))
        for rule in spec.get(direction, []):
            peers = rule.get("from" if direction == "ingress" else "to")
            others = [network for peer in peers for network in world.chosen(peer, home)] if peers else [_EVERYWHERE]
            for port in rule.get("ports") or [None]:
                yield from world.passages(*((others, own) if direction == "ingress" else (own, others)), port)
    if isolated:
        yield f"ip {'daddr' if direction == 'ingress' else 'saddr'} {_set(isolated)} drop"


def ruleset(policies: Sequence[Object], pods: Iterable[Object], namespaces: Iterable[Object]) -> str:
    """It replaces the earlier one in one step. A connection that is open stays so."""
    world, directions = _World(pods, namespaces), list[Direction](["egress", "ingress"])
    lines = [f"add table {TABLE}", f"delete table {TABLE}", f"add table {TABLE}"]
    lines += [f"add chain {TABLE} forward {{ type filter hook forward priority 0; }}"]
    lines += [f"add rule {TABLE} forward ct state established,related accept"]
    for direction in directions:
        lines += [f"add chain {TABLE} {direction}-rules", f"add rule {TABLE} forward jump {direction}-rules"]
        lines += [f"add rule {TABLE} {direction}-rules {rule}" for rule in _chain(direction, policies, world)]
    return "\n".join([*lines, ""])
