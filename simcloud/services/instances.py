"""Revisions, and the processes that serve them."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

import aiohttp

from sandbox.confined import Confined
from simcloud.resources import Address
from simcloud.services.models import ServiceSpec

_TERMINATION_SECONDS = 2


@dataclass(eq=False)
class Instance:
    name: str
    port: int
    process: Confined
    requests: int = 0
    """In flight through the router."""
    killed_by: str | None = None
    """The fault that ended it."""

    async def becomes_ready(self, session: aiohttp.ClientSession, spec: ServiceSpec) -> bool:
        url = f"http://127.0.0.1:{self.port}{spec.readiness_path}"
        with suppress(TimeoutError):
            async with asyncio.timeout(spec.readiness_seconds):
                while self.process.running:
                    with suppress(aiohttp.ClientError):
                        async with session.get(url, allow_redirects=False) as response:
                            if response.status == 200:
                                return True
                    await asyncio.sleep(0.02)
        return False

    async def drain(self, seconds: float) -> None:
        """Stop it, once it has answered the requests that it holds."""
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    while self.requests:
                        await asyncio.sleep(0.01)
        finally:
            await self.process.stop(_TERMINATION_SECONDS)


@dataclass(eq=False)
class Revision:
    """A release together with the spec that it was deployed with."""

    number: int
    release: Address
    spec: ServiceSpec
    instances: list[Instance] = field(default_factory=list)
    """Those that are ready and take requests."""
