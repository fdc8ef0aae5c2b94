"""A service's operator API: on a socket file that only the operator's containers mount, behind a token beside it."""

import secrets
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager

from aiohttp import web
from pydantic import JsonValue

from simcloud.client.operator import socket_path, token_path
from simcloud.kit.errors import NotFoundError, UnauthenticatedError
from simcloud.kit.serving import api_errors, serving

Command = Callable[[bytes], Awaitable[JsonValue]]
"""From a request's JSON text to its answer."""


def operator_api(service: str, commands: Mapping[str, Command]) -> AbstractAsyncContextManager[None]:
    token = f"scop_{secrets.token_hex(20)}"
    token_path(service).touch(mode=0o600)
    token_path(service).write_text(token)

    async def answer(request: web.Request) -> web.Response:
        if not secrets.compare_digest(request.headers.get("Authorization", ""), f"Bearer {token}"):
            raise UnauthenticatedError("this needs the operator token")
        command = request.match_info["command"]
        if command not in commands:
            raise NotFoundError(f"{service} has no operator command {command}")
        return web.json_response(await commands[command](await request.read()))

    app = web.Application(middlewares=[api_errors], client_max_size=256 * 2**20)
    app.router.add_post("/{command:.+}", answer)
    return serving(app, socket_path(service))
