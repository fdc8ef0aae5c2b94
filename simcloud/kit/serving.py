"""Serving an aiohttp application for the length of a block."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from simcloud.kit.errors import ApiError


@web.middleware
async def api_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except ApiError as error:
        return web.json_response(error.body(), status=error.status)


@asynccontextmanager
async def serving(app: web.Application, address: int | Path) -> AsyncIterator[None]:
    """Listen on a loopback port, or on a socket file."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.5, auto_decompress=False)
    await runner.setup()
    try:
        if isinstance(address, Path):
            await web.UnixSite(runner, address).start()
        else:
            await web.TCPSite(runner, "127.0.0.1", address, backlog=1024).start()
        yield
    finally:
        await runner.cleanup()
