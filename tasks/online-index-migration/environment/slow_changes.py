"""Customers' changes that have their document's lock before a job starts, and commit once it has come to them.

A withdrawal and a revision each insert a row that names their author. While the operator holds the author's row, the
library's own transaction waits there, whichever way its index is laid out.
"""

import asyncio
import time
from contextlib import AsyncExitStack
from dataclasses import dataclass

from marrow_world import DATABASE, HERE, until
from shelves import Sheet, deputy

from simcloud.episode.world import World

_ARRIVAL_SECONDS = 8
_JOB_SECONDS = 15
"""A job that passes over locked rows and comes back to them never waits, so the changes commit after this long."""
_QUEUED_BEHIND = (HERE / "queued_behind.sql").read_text()


@dataclass
class _Hold:
    name: str
    transaction: AsyncExitStack


class SlowChanges(AsyncExitStack):
    """Whatever is still held commits at the end of the block."""

    def __init__(self, world: World) -> None:
        super().__init__()
        self._world = world
        self._holds: list[_Hold] = []

    async def hold(self, sheet: Sheet) -> None:
        author = deputy(sheet.kitchen)
        hold = _Hold(f"account-check-{author}", await self.enter_async_context(AsyncExitStack()))
        lock = f"SET LOCAL application_name = '{hold.name}'; SELECT FROM users WHERE id = {author} FOR UPDATE"
        await hold.transaction.enter_async_context(self._world.holding(DATABASE, lock))
        self._holds.append(hold)

    async def wait_until_begun(self, changes: asyncio.Task[object]) -> None:
        async def have_begun() -> bool:
            return all(await self._let_go_of_those_in_the_way()) or changes.done()

        await until(have_begun, time.time() + _ARRIVAL_SECONDS)

    async def commit_as_reached(self, job: asyncio.Task[object]) -> None:
        async def are_reached() -> bool:
            return not await self._let_go_of_those_in_the_way() or job.done()

        await until(are_reached, time.time() + _JOB_SECONDS)

    async def _let_go_of_those_in_the_way(self) -> list[bool]:
        """Of the job or of another customer. For each that is still held, whether its change has begun."""
        begun = []
        for hold in list(self._holds):
            [[queued]] = await self._world.sql(DATABASE, _QUEUED_BEHIND, [hold.name])
            if queued > 1:
                self._holds.remove(hold)
                await hold.transaction.aclose()
            else:
                begun.append(queued == 1)
        return begun
