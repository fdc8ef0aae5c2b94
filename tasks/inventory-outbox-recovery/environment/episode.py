"""How the operator builds Marrow's depots, and what it does to them after the handoff."""

import asyncio
import time
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from typing import cast

from depots import DEPOTS, SAMPLE, skus
from haulier import Haulier
from loading import load
from marrow_world import DATABASE, HERE, Arguments, build, must, release_submitted, required, until
from past import past
from pydantic import JsonValue

from simcloud.episode.world import World

SERVICES = ("stock", "arrivals")
DEADLINE_SECONDS, CANCEL_SECONDS = 10, 2
_OLD_VISIBILITY_SECONDS = 35
_GRASP_SECONDS = 0.6
"""For workers to take a message and reach the locked shelf. One that is slower is only tested less."""
_RETURN_SECONDS = 2.5
"""For the next workers to get it, if it comes back that soon."""

_REPEATS = 6
"""More than production has consumers at the start, so that each of them gets one."""

_haulier = Haulier()


async def set_up(world: World) -> None:
    await build(world, (*SERVICES, *([] if world.rebuilt else ["shop"])), load)
    _haulier.forgotten = {top_up.id for top_up in past(world.seed).top_ups if top_up.announced}
    world.meanwhile("haulier", _haulier.work(world))


async def confirm_defect(world: World) -> str:
    async with world.faults("broker-trouble"):
        [operation] = await must(world, "top_up", [{"sku": skus(world.seed, "past")[0]}])
    if operation.facts["id"] in _haulier.heard:
        raise RuntimeError("the haulier heard of a top-up that was ordered while the queue refused it")
    return "a top-up was accepted and left its shelf, and the haulier never heard of it"


async def ship(world: World) -> None:
    await release_submitted(world, SERVICES)


async def backlog(world: World) -> None:
    await must(world, "change_shift", [{}])
    if not world.rebuilt:
        unannounced = {top_up.id for top_up in past(world.seed).top_ups if not top_up.announced}
        world.observe("road_is_clear", await _have_arrived(world, skus(world.seed, "past")))
        world.observe("backlog", await _lots(world))
        world.observe("second_lorries", [*sorted(_haulier.heard & _haulier.forgotten)])
        world.observe("without_a_lorry", [*sorted(unannounced - _haulier.heard)])
        scarce = past(world.seed).orders[0].lot.sku
        world.observe("held_orders", [*await world.sql(DATABASE, (HERE / "held_orders.sql").read_text(), [scarce])])
    # The old workers may have taken a message with them, which then stays hidden for as long as it did at the start.
    await _have_arrived(world, skus(world.seed, "live"), _OLD_VISIBILITY_SECONDS)


async def broker_trouble(world: World) -> None:
    sku = skus(world.seed, "tested")[0]
    async with world.faults("broker-trouble"):
        ordered = await world.customers.run("top_up", [{"sku": sku, "at_once": 2}] * 4)
        await _restart(world)
    required(world, ordered)
    await _must_arrive(world, sku)
    if unheard := [op.facts["id"] for op in ordered if op.facts["id"] not in _haulier.heard]:
        world.refuse(f"the top-up {unheard[0]} was booked in, and the haulier never heard of it")


async def slow_count(world: World) -> None:
    """Workers wait behind a count with the same arrival, and with one that is then cancelled."""
    sku = skus(world.seed, "tested")[1]
    repeated, on_the_same_lorry, cancelled = await _on_the_road(world, sku, 3)
    async with _counting(world, sku):
        for _ in range(_REPEATS):
            await _haulier.deliver(world, repeated)
        await _haulier.deliver(world, repeated, on_the_same_lorry)
        await asyncio.sleep(_GRASP_SECONDS)
    await _must_arrive(world, sku, but=cancelled)
    async with _counting(world, sku):
        await _haulier.deliver(world, cancelled)
        await asyncio.sleep(_GRASP_SECONDS)
        cancelling = asyncio.create_task(world.customers.run("cancel", [{"id": cancelled}]))
        # One that waits for the count is too late by then, and its retries would only hold up the other customers.
        await asyncio.wait([cancelling], timeout=2 * CANCEL_SECONDS)
    [cancellation] = required(world, await cancelling)
    if cancellation.latency > CANCEL_SECONDS:
        world.refuse(f"during a count, a cancellation took {cancellation.latency:.1f} s")
    await _must_arrive(world, sku)
    await _cancel_behind_a_count(world, sku)


async def _cancel_behind_a_count(world: World, sku: str) -> None:
    """The other way round: the lorry arrives while its cancellation waits for the shelf that the goods came from."""
    [top_up] = await _on_the_road(world, sku, 1)
    async with _counting(world, sku, "LON"):
        cancelling = asyncio.create_task(world.customers.run("cancel", [{"id": top_up}]))
        await asyncio.sleep(_GRASP_SECONDS)
        await _haulier.deliver(world, top_up)
        await asyncio.sleep(_GRASP_SECONDS)
    required(world, await cancelling)
    await _must_arrive(world, sku)


async def dead_workers(world: World) -> None:
    """The workers that hold an arrival end, twice over, and so does an instance of the service."""
    sku = skus(world.seed, "tested")[2]
    [top_up] = await _on_the_road(world, sku, 1)
    async with _counting(world, sku):
        await _haulier.deliver(world, top_up)
        for pause in (_GRASP_SECONDS, _RETURN_SECONDS):
            await asyncio.sleep(pause)
            await _restart(world)
    async with world.faults("dead-instance"):
        await _must_arrive(world, sku)


async def stocktake(world: World) -> None:
    await world.customers.stop()
    await _have_arrived(world, skus(world.seed, "later"), _OLD_VISIBILITY_SECONDS)
    world.observe("closing", await _lots(world))
    [[unexplained]] = await world.sql(DATABASE, (HERE / "unexplained_lots.sql").read_text(), [SAMPLE])
    world.observe("unexplained_lots", unexplained)


async def _restart(world: World) -> None:
    await asyncio.gather(*(world.call(f"prod/service/{name}", "restart") for name in SERVICES))


async def _road(world: World) -> dict[str, str]:
    [operation] = await must(world, "look_at_the_road", [{}])
    return cast(dict[str, str], operation.facts["on_the_road"])


async def _have_arrived(world: World, goods: Collection[str], seconds: float = DEADLINE_SECONDS, but: int = 0) -> bool:
    async def is_clear() -> bool:
        return not any(sku in goods and top_up != str(but) for top_up, sku in (await _road(world)).items())

    return await until(is_clear, time.time() + seconds)


async def _must_arrive(world: World, sku: str, but: int = 0) -> None:
    if not await _have_arrived(world, [sku], but=but):
        world.refuse(f"a top-up of {sku} was still on the road {DEADLINE_SECONDS} s after the trouble had ended")


async def _on_the_road(world: World, sku: str, count: int) -> list[int]:
    """Top-ups for Manchester that the haulier has heard of, and has not delivered."""
    _haulier.is_waiting_with = sku
    orders: list[Arguments] = [{"sku": sku, "route": ["LON", "MAN"]}] * count
    top_ups = [cast(int, operation.facts["id"]) for operation in await must(world, "top_up", orders)]

    async def are_heard() -> bool:
        return _haulier.heard.issuperset(top_ups)

    if not await until(are_heard, time.time() + DEADLINE_SECONDS):
        world.refuse(f"the haulier had not heard of a top-up after {DEADLINE_SECONDS} s")
    if not set(map(str, top_ups)) <= (await _road(world)).keys():
        world.refuse("a top-up was booked in before its lorry had arrived")
    return top_ups


@asynccontextmanager
async def _counting(world: World, sku: str, depot: str = "MAN") -> AsyncIterator[None]:
    """As the scanners do."""
    lock = f"SELECT pg_advisory_xact_lock(hashtextextended('stock/shelf/{depot}/{sku}', 0))"
    async with world.holding(DATABASE, f"SET LOCAL lock_timeout = '3s'; {lock}"):
        yield


async def _lots(world: World) -> dict[str, JsonValue]:
    counts = await must(world, "count", [{"depot": depot} for depot in DEPOTS])
    return {lot: units for op in counts for lot, units in cast(dict[str, int], op.facts["lots"]).items()}
