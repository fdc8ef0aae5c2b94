"""One trial's gateway. It has a thread of its own, because an agent on the host may block the trial's."""

import asyncio
import socket
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Self

import aiohttp
from aiohttp import web

from formats.chain import EvidenceWriter
from formats.record import Usage
from formats.track import Budget
from harness.gateway.access import Access
from harness.gateway.egress import Egress
from harness.gateway.findings import Findings, findings_of, usage
from harness.gateway.meter import Meter
from harness.gateway.proxy import MAX_CONNECTIONS, Proxy
from harness.gateway.relay import Relay
from harness.gateway.routes import Route

MODEL_PORT = 7400
PROXY_PORT = 7401

Listen = Callable[[int], Awaitable[socket.socket]]
"""A listening socket on that port of a world's loopback."""


class _TurnedAway(asyncio.Protocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        transport.close()


class Gateway:
    def __init__(self, routes: Sequence[Route], budget: Budget, egress: Egress | None, folder: Path) -> None:
        folder.mkdir(parents=True)
        self._routes, self._egress, self._access = routes, egress, Access()
        self._evidence = EvidenceWriter(folder)
        self._meter = Meter(budget, self._evidence.open("calls"))
        self._proxy = Proxy(egress, self._access, self._evidence.open("connections")) if egress else None
        self._loop = asyncio.new_event_loop()
        self._resources = AsyncExitStack()
        self._port = MODEL_PORT
        self._handoff = float("inf")
        self._winding_up: asyncio.Task[None] | None = None
        self._relay: Relay
        self._server: web.Server

    @classmethod
    @asynccontextmanager
    async def open(
        cls, routes: Sequence[Route], budget: Budget, egress: Egress | None, folder: Path, on_host: bool = False
    ) -> AsyncIterator[Self]:
        """With `on_host`, it listens on the host's loopback too, and the world's door takes the same port."""
        gateway = cls(routes, budget, egress, folder)
        thread = threading.Thread(target=gateway._loop.run_forever, name="gateway", daemon=True)
        thread.start()
        try:
            await gateway._inside(gateway._start(on_host))
            yield gateway
        finally:
            await gateway._inside(gateway._close())
            gateway._loop.call_soon_threadsafe(gateway._loop.stop)
            thread.join()
            gateway._loop.close()

    @property
    def model_variables(self) -> dict[str, str]:
        """What the official clients and litellm read."""
        if not self._routes:
            return {}
        url, token = f"http://127.0.0.1:{self._port}", self._access.token
        return {
            **dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY"), token),
            **dict.fromkeys(("OPENAI_BASE_URL", "OPENAI_API_BASE"), f"{url}/v1"),
            **dict.fromkeys(("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE"), url),
            "FSBENCH_MODEL": self._routes[0].model,
        }

    @property
    def proxy_variables(self) -> dict[str, str]:
        if not self._proxy:
            return {}
        proxy = f"http://agent:{self._access.token}@127.0.0.1:{PROXY_PORT}"
        return {
            **dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), proxy),
            **dict.fromkeys(("no_proxy", "NO_PROXY"), "127.0.0.1,localhost"),
            # The image's own settings keep pip and uv to its wheelhouse.
            "PIP_NO_INDEX": "0",
            "UV_NO_SYSTEM_CONFIG": "1",
        }

    async def attach(self, listen: Listen) -> None:
        """Open the doors into a world, before anything else runs there."""
        if self._routes:
            await self._inside(self._serve_models(await listen(self._port)))
        if self._proxy and self._egress:
            await self._inside(self._serve(asyncio.start_server(self._proxy.serve, sock=await listen(PROXY_PORT))))
            for port in self._egress.loopback_ports:
                forward = partial(self._proxy.forward, port)
                await self._inside(self._serve(asyncio.start_server(forward, sock=await listen(port))))

    def begin(self, seconds: float) -> None:
        self._access.begin(seconds)

    @property
    def futile(self) -> bool:
        """The budget is used up, or the provider is out."""
        return self._meter.futile.is_set()

    async def give_up(self, grace: float) -> None:
        """Returns, with the token revoked, when it has been futile for `grace` seconds."""
        await self._inside(self._give_up(grace))

    async def revoke(self) -> None:
        await self._inside(self._revoke())

    async def wind_up(self) -> None:
        """Wait for what the revocation set going: the open calls' ends, and any probe of the provider."""
        await self._inside(self._wound_up())

    def usage(self) -> Usage:
        return usage(list(self._meter.receipts))

    def findings(self) -> Findings:
        return findings_of(self._meter.receipts, self._routes[0].name if self._routes else None, self._handoff)

    async def _inside[T](self, work: Coroutine[Any, Any, T]) -> T:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._loop))

    async def _start(self, on_host: bool) -> None:
        session = await self._resources.enter_async_context(aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()))
        self._relay = Relay(self._routes, self._access, self._meter, session)
        runner = web.AppRunner(self._relay.app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        self._resources.push_async_callback(runner.cleanup)
        assert runner.server
        self._server = runner.server
        if on_host:
            listener = socket.create_server(("127.0.0.1", 0))
            self._port = listener.getsockname()[1]
            await self._serve_models(listener)

    async def _serve_models(self, listener: socket.socket) -> None:
        def protocol() -> asyncio.Protocol:
            """Or an agent could use up the descriptors of the process that runs its trial."""
            return self._server() if len(self._server.connections) < MAX_CONNECTIONS else _TurnedAway()

        await self._serve(self._loop.create_server(protocol, sock=listener))

    async def _serve(self, starting: Awaitable[asyncio.Server]) -> None:
        self._resources.callback((await starting).close)

    async def _give_up(self, grace: float) -> None:
        await self._relay.until_futile(grace)
        await self._revoke()

    async def _revoke(self) -> None:
        if not self._winding_up:
            self._handoff = time.time()
            self._access.handed_off.set()
            self._winding_up = asyncio.create_task(self._relay.wind_up())
        if self._proxy:
            await self._proxy.cut_off()

    async def _wound_up(self) -> None:
        if self._winding_up:
            await self._winding_up

    async def _close(self) -> None:
        await self._revoke()
        assert self._winding_up
        self._winding_up.cancel()
        with suppress(asyncio.CancelledError):
            await self._winding_up
        await self._relay.cut_off()
        await self._resources.aclose()
        if self._proxy:
            await self._proxy.cut_off()
        self._evidence.seal()
