"""Kubernetes Services as the router's backends."""

from __future__ import annotations

import asyncio
import itertools
from collections.abc import Iterable
from functools import partial
from ipaddress import ip_address
from typing import TYPE_CHECKING

from pydantic import JsonValue

from simcloud.clusters.layout import PODS
from simcloud.clusters.link import LauncherError
from simcloud.clusters.logic import Clusters
from simcloud.clusters.models import BalancerSpec
from simcloud.resources import Address, Call, Controller
from simcloud.router.messages import Request, Response, refusal
from simcloud.router.routing import name_of, url_of
from simcloud.router.upstream import BrokenAnswerError, NotReachedError, Remote, exchange

if TYPE_CHECKING:
    from simcloud.cloud import Cloud
    from simcloud.clusters.api import Object

LAG_SECONDS = 2
"""Until a change of endpoints reaches a balancer."""
CONNECT_SECONDS = 2

Endpoint = tuple[str, int]


def _is_a_pods(address: str) -> bool:
    try:
        return ip_address(address) in PODS
    except ValueError:  # Kubernetes takes leading zeros.
        return False


def ready_endpoints(slices: Iterable[Object], spec: BalancerSpec) -> list[Endpoint]:
    """Only pods' addresses: whoever can write an EndpointSlice must not steer the router elsewhere."""
    found = set[Endpoint]()
    for each in slices:
        if each["metadata"].get("labels", {}).get("kubernetes.io/service-name") != spec.service:
            continue
        ports = [port.get("port") for port in each.get("ports") or [] if spec.port in (None, port.get("name"))]
        for endpoint in each.get("endpoints") or [] if each["addressType"] == "IPv4" and ports and ports[0] else []:
            if endpoint.get("conditions", {}).get("ready", True) and _is_a_pods(endpoint["addresses"][0]):
                found.add((endpoint["addresses"][0], ports[0]))
    return sorted(found)


class _Backend:
    def __init__(self, address: Address, clusters: Clusters) -> None:
        self.address, self.endpoints = address, list[Endpoint]()
        self.following: asyncio.Task[None] | None = None
        self._clusters, self._turns = clusters, itertools.count()

    def takers(self, request: Request) -> int:
        return int(bool(self.endpoints))

    async def serve(self, request: Request) -> Response:
        if not self.endpoints:
            return refusal(503)
        host, port = self.endpoints[next(self._turns) % len(self.endpoints)]
        try:
            dial = partial(self._clusters.link.dial, host, port, CONNECT_SECONDS)
            return await exchange(Remote(f"{host}:{port}", dial), request)
        except (NotReachedError, BrokenAnswerError):
            return refusal(502)
        except TimeoutError:
            return refusal(504)
        except LauncherError:
            await self._clusters.look()
            return refusal(502)

    async def follow(self, spec: BalancerSpec, collection: str) -> None:
        def later(slices: list[Object]) -> None:
            asyncio.get_running_loop().call_later(
                LAG_SECONDS, setattr, self, "endpoints", ready_endpoints(slices, spec)
            )

        await self._clusters.api.mirror(collection, later)


class Balancers(Controller[BalancerSpec]):
    kind = "balancer"

    def __init__(self, cloud: Cloud) -> None:
        super().__init__(cloud)
        self._backends: dict[Address, _Backend] = {}

    async def put(self, call: Call, spec: BalancerSpec) -> None:
        clusters = self.cloud.use(Clusters)
        collection = f"/apis/discovery.k8s.io/v1/namespaces/{spec.namespace}/endpointslices"
        if backend := self._backends.get(call.address):
            assert backend.following
            backend.following.cancel()
        else:
            slices, backend = (await clusters.api.get(collection))["items"], _Backend(call.address, clusters)
            self.cloud.router.add(backend)
            self._backends[call.address], backend.endpoints = backend, ready_endpoints(slices, spec)
        backend.following = self.cloud.spawn("a balancer's watch", backend.follow(spec, collection))

    async def delete(self, call: Call) -> None:
        backend = self._backends.pop(call.address)
        assert backend.following
        backend.following.cancel()
        del self.cloud.router.backends[name_of(call.address)]

    def status(self, address: Address) -> dict[str, JsonValue]:
        return {
            "url": url_of(address),
            "endpoints": [f"{host}:{port}" for host, port in self._backends[address].endpoints],
        }

    async def close(self) -> None:
        for backend in self._backends.values():
            if backend.following:
                backend.following.cancel()
