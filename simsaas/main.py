"""`simsaas`: runs the providers that SimCloud asks for, and seals their books."""

import argparse
import asyncio
import os
from pathlib import Path

import uvloop
from aiohttp import web

from simcloud.kit.operator import OperatorApi
from simcloud.kit.serving import serving
from simsaas.host import Host


async def _serve(folder: Path) -> None:
    api, app = OperatorApi("simsaas", Host(folder).commands), web.Application(client_max_size=256 * 2**20)

    async def answer(request: web.Request) -> web.Response:
        status, document = await api.answer(request.path, request.headers, await request.read())
        return web.json_response(document, status=status)

    app.router.add_post("/{command:.+}", answer)
    async with serving(app, api.socket):
        await asyncio.Event().wait()


def main() -> None:
    parser = argparse.ArgumentParser(prog="simsaas", description=__doc__)
    parser.add_argument("--evidence", type=Path, required=True)
    folder = parser.parse_args().evidence
    os.environ["SQLITE_TMPDIR"] = str(folder)  # For shelves.
    uvloop.run(_serve(folder))
