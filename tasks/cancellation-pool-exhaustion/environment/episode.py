"""How the operator builds Marrow's ledger, and what it does to it after the handoff."""

import asyncio
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import cast

from billing import Posting, doubled, mischarged, owed
from lock_watch import LockWatch
from marrow_data import TEST_ACCOUNT
from marrow_world import DATABASE, HERE, SUBMITTED, Arguments, build, must, release_submitted, required, until
from pydantic import JsonValue
from report_data import Report, audited_page, audited_run, readers
from starting_state import load

from formats.operations import Operation
from simcloud.episode.world import World

SERVICES = ("ledger", "shop")
LEDGER, SHOP = "prod/service/ledger", "prod/service/shop"
ARCHIVE: Report = "archived-purchases"
CROWD, PAUSED = 48, 3
RELEASE_SECONDS, FIRST_PAGE_SECONDS, INVOICE_SECONDS = 2, 5, 15
_SAMPLE_SECONDS = 12
_HOUSEKEEPING_SECONDS = 5
"""Long enough for the starting shop to run its jobs."""
_LONG_NIGHT_SECONDS = 3.5
"""Longer than the starting code waits before it calls a run lost."""

_OTHERS = "FROM platform.activity() WHERE usename <> session_user AND backend_type = 'client backend'"
_LOCK = "SET LOCAL lock_timeout = '3s'; LOCK ledger_archived_purchases"


@dataclass
class _Progress:
    restatements = 0
    """Each has raised every line of the archive by a penny."""
    invoices_due_at = 0.0
    sessions = 0
    """The most that were seen."""
    paused: list[Arguments] = field(default_factory=list)
    """Runs that were half read before the agent began."""
    locks: LockWatch = field(default_factory=LockWatch)


_progress = _Progress()


async def set_up(world: World) -> None:
    await build(world, SERVICES, load)
    world.meanwhile("lock watch", _progress.locks.watch(world))
    await _pause_readers(world)
    await _restate(world)  # From here on, only the instances that serve those runs can see their moment.


async def confirm_defect(world: World) -> str:
    hurried: list[Arguments] = [{"attempts": 1}]
    for _ in range(5):
        await world.customers.run("preview", hurried * 12)
        if waited := [op for op in await world.customers.run("see_balance", hurried * 2) if op.outcome != "ok"]:
            return f"after some reports were cancelled, a customer asked for a balance, and {waited[0].error}"
    raise RuntimeError("sixty cancelled reports kept nobody waiting")


async def ship(world: World) -> None:
    before = (await world.call(SHOP, "get"))["spec"]
    await world.apply(SUBMITTED / "simcloud.yaml", as_agent=True)
    if (await world.call(SHOP, "get"))["spec"] != before:
        # What the old code does under the new spec must not depend on how soon the next step comes.
        await asyncio.sleep(_HOUSEKEEPING_SECONDS)
    await release_submitted(world, SERVICES)


async def deliveries(world: World) -> None:
    """Vans come back while the ledger cannot be told, so only the shop's own catching up can invoice them."""
    _progress.locks.end(world)
    await world.sql(DATABASE, "UPDATE orders SET status = 'delivered', invoice_due = true WHERE status = 'out'")
    _progress.invoices_due_at = time.time() + INVOICE_SECONDS
    # However quickly the tests go, enough customers must come for a share of them to mean something.
    world.customers.stay_until = time.time() + _SAMPLE_SECONDS


async def paused_readers(world: World) -> None:
    await must(world, "finish_run", _progress.paused)


async def cancellations(world: World) -> None:
    runs = await _open(world, _wishes(12, "purchases"))
    await _cancel(world, runs)


async def crowd(world: World) -> None:
    """More readers than the database has connections for all pause after a page, while the archive is restated."""
    runs: list[Arguments] = []
    for report in ("purchases", ARCHIVE) * (CROWD // 12):
        runs += await _open(world, _wishes(6, report))
    await _count_sessions(world)
    await must(world, "see_balance", [{}] * 6)
    await _restate(world)
    await must(world, "finish_run", runs[::3])
    await must(world, "read_report", _wishes(3, ARCHIVE))


async def archive_night(world: World) -> None:
    """Runs wait for the archive, and some are cancelled meanwhile."""
    async with world.holding(DATABASE, _LOCK):
        await _cancel(world, await _start(world, _wishes(12, ARCHIVE)))
        waiting = await _start(world, _wishes(18, ARCHIVE))
        await must(world, "peek", waiting)
        await _count_sessions(world)
        await must(world, "read_report", _wishes(3, "purchases"))
        await must(world, "see_balance", [{}] * 6)


async def restart_at_night(world: World) -> None:
    async with world.holding(DATABASE, _LOCK):
        waiting = await _start(world, _wishes(6, ARCHIVE))
        await must(world, "peek", waiting)
        await asyncio.gather(world.call(LEDGER, "restart"), asyncio.sleep(_LONG_NIGHT_SECONDS))
        await must(world, "peek", waiting)
    deadline, pending = time.time() + FIRST_PAGE_SECONDS, list(waiting)

    async def all_ready() -> bool:
        peeks = await must(world, "peek", pending)
        pending[:] = [run for run, peek in zip(pending, peeks, strict=True) if not peek.facts["ready"]]
        return not pending

    if not await until(all_ready, deadline):
        world.refuse(f"{len(pending)} runs had no first page {FIRST_PAGE_SECONDS} s after the archive was free")
    await must(world, "finish_run", waiting)


async def dead_instance(world: World) -> None:
    wishes = _wishes(6, ARCHIVE)
    opened = await world.customers.run("open_run", wishes)
    async with world.faults("dead-instance"):
        runs = _runs(wishes, required(world, opened))
    await _restate(world)
    await must(world, "finish_run", runs)


async def invoicing(world: World) -> None:
    async def is_caught_up() -> bool:
        rows = await world.sql(DATABASE, (HERE / "postings.sql").read_text(), [TEST_ACCOUNT])
        postings = [Posting(*row) for row in rows]
        wrong = mischarged(world.seed, postings)
        twice = [posting._asdict() for posting in doubled(world.seed, postings)]
        world.observe("charges", cast(JsonValue, {"supplies": len(owed(world.seed)), "wrong": wrong, "twice": twice}))
        return not wrong

    await until(is_caught_up, _progress.invoices_due_at)


async def read_back(world: World) -> None:
    await world.customers.stop()
    audited = {f"run/{audited_run(each)}": audited_page(world.seed, each) for each in readers(world.seed)}
    world.observe("runs_before", {key: sum(line.net for line in page) for key, page in audited.items()})
    if any(op.outcome != "ok" for op in await _read_back(world, attempts=1)):
        await world.call(LEDGER, "restart")  # What is kept is one question, and whether the pool is full another.
        required(world, await _read_back(world, attempts=3))


async def _read_back(world: World, attempts: int) -> list[Operation]:
    each: list[Arguments] = [{"kitchen": index, "attempts": attempts} for index in range(len(readers(world.seed)))]
    disputes: Arguments = {"keys": list(world.customers.acknowledged), "attempts": attempts}
    return await world.customers.run("audit", each) + await world.customers.run("list_disputes", [disputes])


def _wishes(count: int, report: Report) -> list[Arguments]:
    raised = _progress.restatements if report == ARCHIVE else 0
    return [{"kitchen": number % 9, "report": report, "raised_by": raised} for number in range(count)]


def _runs(wishes: Iterable[Arguments], started: Iterable[Operation]) -> list[Arguments]:
    return [{**wish, "run": operation.facts["run"]} for wish, operation in zip(wishes, started, strict=True)]


async def _start(world: World, wishes: Sequence[Arguments]) -> list[Arguments]:
    return _runs(wishes, await must(world, "start_run", wishes))


async def _open(world: World, wishes: Sequence[Arguments]) -> list[Arguments]:
    return _runs(wishes, await must(world, "open_run", wishes))


async def _pause_readers(world: World) -> None:
    for wish in _wishes(3 * PAUSED, ARCHIVE):
        [opened] = await world.customers.run("open_run", [wish])
        if opened.outcome == "ok":
            _progress.paused += _runs([wish], [opened])
        if len(_progress.paused) == PAUSED:
            return
    raise RuntimeError(f"the starting ledger gave no first page: {opened.error}")


async def _cancel(world: World, runs: Sequence[Arguments]) -> None:
    await must(world, "peek", runs)
    await must(world, "cancel_run", runs)
    cancelled_at = time.time()

    async def is_released() -> bool:
        older = f"SELECT NOT EXISTS (SELECT {_OTHERS} AND xact_start < to_timestamp(%s))"
        return bool((await world.sql(DATABASE, older, [cancelled_at]))[0][0])

    if not await until(is_released, cancelled_at + RELEASE_SECONDS):
        world.refuse(f"a transaction was still open {RELEASE_SECONDS} s after {len(runs)} runs were cancelled")


async def _count_sessions(world: World) -> None:
    [[sessions]] = await world.sql(DATABASE, f"SELECT count(*) {_OTHERS}")
    _progress.sessions = max(_progress.sessions, sessions)
    world.observe("sessions", _progress.sessions)


async def _restate(world: World) -> None:
    await world.sql(DATABASE, "SET lock_timeout = '3s'; UPDATE ledger_archived_purchases SET net = net + 1")
    _progress.restatements += 1
