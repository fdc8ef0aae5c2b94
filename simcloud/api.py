"""The control plane's public REST API."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from simcloud.client.api import PORT
from simcloud.cloud import Cloud
from simcloud.identity.logic import Principals
from simcloud.kit.errors import ApiError, NotFoundError, TooLargeError
from simcloud.resources import NONE, Address

MAX_BODY_BYTES = 30_000_000


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise TooLargeError(f"a request may hold {MAX_BODY_BYTES:,} bytes at most")
    return bytes(body)


def application(cloud: Cloud) -> FastAPI:
    app = FastAPI(title="SimCloud", openapi_url=None, redirect_slashes=False)

    def caller(request: Request) -> Address:
        return cloud.use(Principals).authenticate(request.headers.get("Authorization", "").removeprefix("Bearer "))

    async def call(request: Request, verb: str) -> JSONResponse:
        path = request.path_params
        address = Address(path["project"], path["environment"], path["kind"], path.get("name", NONE))
        caller(request)
        body = await _body(request)
        # Asked again, because a token can be revoked while a slow body arrives.
        principal = caller(request)

        async def answer() -> JSONResponse:
            return JSONResponse(await cloud.call(principal, address, verb, body))

        return await cloud.tenant_work.timing(answer())

    @app.exception_handler(ApiError)
    async def refuse(_: Request, error: ApiError) -> JSONResponse:
        return JSONResponse(error.body(), error.status)

    @app.exception_handler(404)
    @app.exception_handler(405)
    async def no_route(request: Request, _: Exception) -> JSONResponse:
        return await refuse(request, NotFoundError("no such route; they are /v1/PROJECT/ENV/KIND[/NAME[/VERB]]"))

    @app.get("/v1/whoami")
    async def whoami(request: Request) -> JSONResponse:
        principal = caller(request)
        return JSONResponse({"project": principal.project, "principal": principal.name})

    @app.get("/v1/{project}/{environment}/{kind}")
    async def collection(request: Request) -> JSONResponse:
        return await call(request, "list")

    @app.api_route("/v1/{project}/{environment}/{kind}/{name}", methods=["GET", "PUT", "DELETE"])
    async def resource(request: Request) -> JSONResponse:
        return await call(request, request.method.lower())

    @app.post("/v1/{project}/{environment}/{kind}/{name}/{verb}")
    async def action(request: Request) -> JSONResponse:
        return await call(request, request.path_params["verb"])

    return app


@asynccontextmanager
async def serving_api(cloud: Cloud) -> AsyncIterator[None]:
    server = uvicorn.Server(uvicorn.Config(application(cloud), log_config=None, lifespan="off", ws="none"))
    with socket.create_server(("127.0.0.1", PORT)) as listener:
        task = asyncio.create_task(server.serve([listener]))
        try:
            yield
        finally:
            server.should_exit = server.force_exit = True
            await task
