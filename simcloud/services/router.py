"""The router: `/PROJECT/ENVIRONMENT/SERVICE/path` goes to a ready instance, unless a fault steps in."""

import asyncio
from collections.abc import Mapping

import aiohttp
from aiohttp import web
from aiohttp.typedefs import Handler
from multidict import CIMultiDict
from yarl import URL

from formats.world import ErrorFault, LatencyFault, LostReplyFault
from simcloud.faults import Faults
from simcloud.resources import Address
from simcloud.services.deployment import Deployment
from simcloud.services.logic import Services

MAX_BODY_BYTES = 10_000_000
TIMEOUT_SECONDS = 30

REQUEST_ID = "X-Request-Id"
"""Joins a customer's attempt to the router's marks. It is not passed on, so a service cannot borrow one."""

_NOT_PASSED_ON = {
    *("connection", "content-length", "expect", "host", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"),
    REQUEST_ID.lower(),
}
_REFUSALS = {502: "bad gateway", 503: "service unavailable", 504: "gateway timeout"}


def _passed_on(headers: Mapping[str, str]) -> CIMultiDict[str]:
    return CIMultiDict((name, value) for name, value in headers.items() if name.lower() not in _NOT_PASSED_ON)


def _refusal(status: int) -> web.Response:
    """The same whether a fault or the service caused it."""
    return web.json_response({"error": _REFUSALS.get(status, "server error")}, status=status)


class Router:
    def __init__(self, services: Services, faults: Faults, control: Handler) -> None:
        self._services, self._faults = services, faults
        self.app = web.Application(client_max_size=MAX_BODY_BYTES)
        self.app.router.add_get("/-/control", control)
        self.app.router.add_route("*", "/{project}/{environment}/{service}{path:(/.*)?}", self._route)

    async def _route(self, request: web.Request) -> web.Response:
        match = request.match_info
        service = Address(match["project"], match["environment"], "service", match["service"])
        request_id = request.headers.get(REQUEST_ID, "")
        deployment = self._services.deployments.get(service)
        if deployment is None:
            return _refusal(503)
        drawn = self._faults.draw(service, f"{request.method} {match['path'] or '/'}")
        for name, fault in drawn.items():
            if isinstance(fault, LatencyFault):
                self._faults.mark(request_id, name, "delayed", fault.delay_seconds)
                await asyncio.sleep(fault.delay_seconds)
            # A request that no instance could have taken fails on the service's own account.
            elif isinstance(fault, ErrorFault) and any(revision.instances for revision in deployment.split):
                self._faults.mark(request_id, name, "refused")
                return _refusal(fault.status)
        response = await self._deliver(request, deployment, request_id)
        for name, fault in drawn.items():
            if isinstance(fault, LostReplyFault) and response.status < 300:
                self._faults.mark(request_id, name, "reply_lost")
                return _refusal(504)
        return response

    async def _deliver(self, request: web.Request, deployment: Deployment, request_id: str) -> web.Response:
        path = "/" + "".join(request.rel_url.raw_path.split("/", 4)[4:])
        path += f"?{request.rel_url.raw_query_string}" if request.rel_url.raw_query_string else ""
        await request.read()
        for _ in range(3):
            instance = deployment.pick()
            if instance is None:
                break
            instance.requests += 1
            try:
                return await self._forward(request, instance.port, path)
            except aiohttp.ClientConnectorError:
                # It has just died and never saw the request, so another may take it.
                await asyncio.sleep(0.02)
            except aiohttp.ClientError:
                if instance.killed_by:
                    self._faults.mark(request_id, instance.killed_by, "instance_killed")
                return _refusal(502)
            except TimeoutError:
                return _refusal(504)
            finally:
                instance.requests -= 1
        if deployment.recovering_from:
            self._faults.mark(request_id, deployment.recovering_from, "no_spare_instance")
        return _refusal(503)

    async def _forward(self, request: web.Request, port: int, path: str) -> web.Response:
        async with (
            asyncio.timeout(TIMEOUT_SECONDS),
            self._services.session.request(
                request.method,
                URL(f"http://127.0.0.1:{port}{path}", encoded=True),
                headers=_passed_on(request.headers),
                data=await request.read() or None,
                allow_redirects=False,
            ) as upstream,
        ):
            body = bytearray()
            async for chunk in upstream.content.iter_any():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    return _refusal(502)
            return web.Response(status=upstream.status, headers=_passed_on(upstream.headers), body=bytes(body))
