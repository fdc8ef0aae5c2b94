"""All that a task's `episode.py` can do to its world. This is the API that tasks are written against."""

import asyncio
import time
from collections.abc import AsyncIterator, Coroutine, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import psycopg
from psycopg import sql
from pydantic import JsonValue

from formats.documents import read_text
from formats.evidence import Observation
from formats.world import WorldSeed
from simcloud.browsers.browser import Browser as Browser
from simcloud.browsers.browser import Tab as Tab
from simcloud.client import operator
from simcloud.client.source import pack
from simcloud.cloud import THE_OPERATOR, Cloud
from simcloud.episode.customers import Customers
from simcloud.faults.scenario import Scenario
from simcloud.kit.errors import ApiError, FailedError
from simcloud.postgres.logic import Databases
from simcloud.resources import NONE, Address
from simcloud.router.routing import url_of

if TYPE_CHECKING:
    from simcloud.browsers.firefox import Firefox
    from simcloud.clusters.operating import Operating
    from simcloud.forge.logic import Forge

STEP_SECONDS = 60
"""How long a call or a statement may take. Past it, the submitted work has refused the step."""

RefusedError = ApiError
"""What a call, a statement and `refuse` raise. A challenge that lets it pass is refused."""


class World:
    """Resources are named as in policies: `prod/service/checkout`, or `-/policy/reader`."""

    forge: "Forge"
    cluster: "Operating"
    """Each only if the world seed has one."""

    def __init__(
        self, cloud: Cloud, settings: WorldSeed, seed: int, rebuilt: bool, customers: Customers, faults: Scenario
    ) -> None:
        self.seed = seed
        self.rebuilt = rebuilt
        """Whether this is the verifier's fresh world, where `/app` holds what the agent left."""
        self.customers = customers
        self._cloud, self._faults, self._project = cloud, faults, settings.cloud.project
        self._agent = self._address(f"{NONE}/principal/{settings.agent}")
        self._firefox: Firefox | None = None

    async def call(self, resource: str, verb: str, as_agent: bool = False, **request: object) -> Any:
        """Any verb of `sc`, as the operator or with only the agent's rights. `source` takes a folder."""
        if isinstance(source := request.get("source"), Path):
            try:
                request["source"] = await asyncio.to_thread(pack, source)
            except (OSError, ValueError) as error:
                raise FailedError(f"{source} cannot be built: {error}") from None
        principal = self._agent if as_agent else THE_OPERATOR
        try:
            async with asyncio.timeout(STEP_SECONDS):
                return await self._cloud.call(principal, self._address(resource), verb, request)
        except TimeoutError:
            raise FailedError(f"{verb} of {resource} took more than {STEP_SECONDS} s") from None

    async def apply(self, manifest: Path, as_agent: bool = False) -> None:
        await self.call(f"{NONE}/project/{self._project}", "apply", as_agent, manifest=read_text(manifest))

    def url(self, service: str) -> str:
        return url_of(self._address(service))

    async def sql(self, database: str, statement: str, parameters: Sequence[object] = ()) -> list[list[Any]]:
        """Run SQL with a tenant's rights, never the superuser's: a table may by now be a view of the agent's."""
        async with self._connect(database) as connection:
            cursor = await connection.execute(statement.encode(), parameters or None)
            return [list(row) for row in await cursor.fetchall()] if cursor.description else []

    @asynccontextmanager
    async def holding(self, database: str, statement: str) -> AsyncIterator[None]:
        """Run SQL in a transaction that commits when the block ends, so that its locks last as long as the block."""
        async with self._connect(database) as connection, connection.transaction():
            await connection.execute(statement.encode())
            yield

    async def insert(self, database: str, table: str, rows: Sequence[Mapping[str, object]]) -> None:
        """Load rows that all have the same keys."""
        columns = sql.SQL(", ").join(map(sql.Identifier, rows[0]))
        statement = sql.SQL("COPY {} ({}) FROM STDIN").format(sql.Identifier(table), columns)
        async with self._connect(database) as connection, connection.cursor().copy(statement) as copy:
            for row in rows:
                await copy.write_row(list(row.values()))

    async def provider(self, command: str, **request: JsonValue) -> Any:
        """An operator command of SimSaaS, such as `tillpoint/redeliver`."""
        return await asyncio.to_thread(operator.call, "simsaas", command, request)

    async def browser(self, name: str) -> Browser:
        """One person's Firefox, the same for the same name. It needs that toolchain, and takes one call at a time."""
        from simcloud.browsers.firefox import running  # It loads aiohttp, which other worlds do without.

        self._firefox = self._firefox or await self._cloud.servers.enter_async_context(running(self._cloud))
        return Browser(self._firefox, name)

    @asynccontextmanager
    async def faults(self, *names: str) -> AsyncIterator[None]:
        """Faults of the world seed, for the length of a block."""
        try:
            for name in names:
                await self._faults.start(name)
            yield
        except asyncio.CancelledError:
            self._faults.abandon(names)
            raise
        finally:
            await asyncio.gather(*map(self._faults.end, names))

    def observe(self, name: str, value: JsonValue) -> None:
        """Add something to the evidence, for the task's checks."""
        self._cloud.journal.episode.append(Observation(at=time.time(), name=name, value=value))

    def meanwhile(self, name: str, work: Coroutine[Any, Any, None]) -> None:
        """Play an outside party until the episode ends. If `work` raises, the trial is not scored."""
        self._cloud.spawn(name, work)

    def refuse(self, reason: str) -> NoReturn:
        """End this challenge, because what the agent left cannot take its next step. Each check that reads it fails."""
        raise FailedError(reason)

    def _address(self, resource: str) -> Address:
        return Address(self._project, *resource.split("/"))

    @asynccontextmanager
    async def _connect(self, database: str) -> AsyncIterator[psycopg.AsyncConnection[tuple[Any, ...]]]:
        url = await self._cloud.use(Databases).url(self._address(database), THE_OPERATOR, "operator")
        options = f"-c statement_timeout={STEP_SECONDS}s"
        try:
            async with await psycopg.AsyncConnection.connect(url, autocommit=True, options=options) as connection:
                yield connection
        except psycopg.Error as error:
            raise FailedError(f"SQL on {database} failed: {error}") from None
