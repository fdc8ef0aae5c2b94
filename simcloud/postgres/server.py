"""The one Postgres server of a world, confined like a workload because tenants' SQL runs in it."""

import asyncio
import os
import select
import shutil
import subprocess
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, Self

import psycopg
from psycopg import sql
from pydantic_core import from_json

from sandbox.confined import Confine, Confined, View

PORT = 5432
TEMPLATE = Path("/var/cache/postgres/data")
"""A ready data directory, if the runtime has one."""

Connection = psycopg.AsyncConnection[tuple[Any, ...]]

_HERE = Path(__file__).parent
_LOG_LINE_BYTES = 16_000


def script(name: str, **values: object) -> sql.Composed:
    """The SQL file of that name, with identifiers and literals in its braces."""
    return sql.SQL((_HERE / name).read_text()).format(**values)


def _prepare(folder: Path) -> Path:
    """Returns the data directory that the server is to copy."""
    folder.mkdir(0o700)
    for name in ("postgresql.conf", "pg_hba.conf", "start.sh"):
        shutil.copyfile(_HERE / name, folder / name)
    os.mkfifo(folder / "server.json")
    (folder / "server.json").chmod(0o666)
    if TEMPLATE.exists():
        return TEMPLATE
    subprocess.run(["bash", _HERE / "initdb.sh", folder / "template"], check=True)
    return folder / "template"


class Server:
    def __init__(self, folder: Path, process: Confined, log: int) -> None:
        self._folder, self.process, self._log = folder, process, log
        self._sentinel: Connection

    @classmethod
    async def start(cls, folder: Path, confine: Confine) -> Self:
        template = await asyncio.to_thread(_prepare, folder)
        log = os.open(folder / "server.json", os.O_RDONLY | os.O_NONBLOCK)
        process = await confine(View(folder, [template], [folder]), ["/usr/bin/bash", "start.sh", str(template)], {})
        server = cls(folder, process, log)
        while process.running:
            try:
                server._sentinel = await server.connect()
            except psycopg.OperationalError:
                await asyncio.sleep(0.01)
            else:
                return server
        raise RuntimeError(f"Postgres did not start: {(await process.output.read()).decode(errors='replace')}")

    @property
    def crashed(self) -> bool:
        """Postgres restarts itself when any of its processes dies. An idle session hears only of that."""
        return bool(select.select([self._sentinel], [], [], 0)[0])

    async def stop(self) -> None:
        await self._sentinel.close()
        await self.process.stop(grace=0.2)

    async def connect(self, database: str = "postgres") -> Connection:
        """As the superuser. The search path keeps tenants' functions and operators out of its queries."""
        return await psycopg.AsyncConnection.connect(
            host=str(self._folder),
            user="operator",
            dbname=database,
            autocommit=True,
            options="-c search_path=pg_catalog",
        )

    async def log(self) -> AsyncIterator[dict[str, Any]]:
        """Each entry of the server's log, a long one cut short, until the server ends."""
        reader, unfinished = asyncio.StreamReader(), b""
        pipe = os.fdopen(self._log, "rb", buffering=0)
        await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), pipe)
        while chunk := await reader.read(2**16):
            *lines, unfinished = (unfinished[:_LOG_LINE_BYTES] + chunk).split(b"\n")
            for line in lines:
                text = line[:_LOG_LINE_BYTES].decode(errors="replace")
                yield from_json(text, allow_partial="trailing-strings")
            await asyncio.sleep(0.002)  # A flood waits in its pipe, and leaves the router its turn.
