"""Harbor ends one environment before it starts the next. Starting and removing containers need not wait for that."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from contextvars import ContextVar
from functools import partial

from harness.runtimes.protocol import Group
from sandbox.output import captured

Opened = tuple[Group, AsyncExitStack]


async def open_verifier(opening: AbstractAsyncContextManager[Group]) -> Opened:
    async with AsyncExitStack() as stack:
        group = await stack.enter_async_context(opening)
        await group.start("verifier")
        await captured(partial(group.run, "verifier", ["mkdir", "/logs/verifier"]))
        return group, stack.pop_all()


class Overlap:
    """Shared by the two environments of one trial."""

    def __init__(self) -> None:
        self.verifier: asyncio.Task[Opened] | None = None
        """Its container idles, on a network of its own, until the world has ended."""
        self._closing: list[asyncio.Task[None]] = []

    def close_meanwhile(self, stack: AsyncExitStack) -> None:
        self._closing.append(asyncio.create_task(stack.aclose()))

    async def finish(self) -> None:
        for opened in await asyncio.gather(*filter(None, [self.verifier]), return_exceptions=True):
            if not isinstance(opened, BaseException):
                self.close_meanwhile(opened[1])
        await asyncio.gather(*self._closing, return_exceptions=True)  # What is left over is for `fsbench clean`.


OVERLAP: ContextVar[Overlap | None] = ContextVar("overlap", default=None)


@asynccontextmanager
async def overlapping() -> AsyncIterator[None]:
    token = OVERLAP.set(overlap := Overlap())
    try:
        yield
    finally:
        OVERLAP.reset(token)
        await overlap.finish()
