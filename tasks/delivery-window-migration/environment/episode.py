"""How the operator builds Marrow's shop, and what it does to it after the handoff."""

import json
import time
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Any, cast

from marrow_data import TEST_ACCOUNT, kitchens
from marrow_world import DATABASE, HERE, SUBMITTED, Arguments, build, must, until
from pydantic import JsonValue
from records import load_records
from windows import (
    HOURS,
    Booking,
    EarlierOrder,
    changes_of_clocks,
    days_ahead,
    delivered_orders,
    earlier_orders,
    window,
    zone_of,
)

from formats.operations import Operation
from simcloud.episode.world import STEP_SECONDS, RefusedError, World

SHOP = "prod/service/shop"
NEW_HOURS = cast(JsonValue, HOURS | {"NIGHT": ["01:30", "04:00"], "AM": ["07:30", "12:30"]})
"""In London, half past one is skipped on one night of the year, and comes twice on another."""

_before_the_change: list[Arguments] = []


async def set_up(world: World) -> None:
    await build(world, ("shop", "stock"), _load)


async def confirm_defect(world: World) -> str:
    now = datetime.now(zone_of("LON"))
    day = next(day for day in days_ahead() if datetime.combine(day, now.timetz()).utcoffset() != now.utcoffset())
    [operation] = await world.customers.run("order", [{"kitchen": 0, "day": str(day + timedelta(days=1))}])
    if "the window of" not in (operation.error or ""):
        raise RuntimeError(f"an order for after the change of clocks has no wrong window: {operation.error}")
    return str(operation.error)


async def ship(world: World) -> None:
    await world.apply(SUBMITTED / "simcloud.yaml", as_agent=True)
    await must(world, "see_hours", [{}])  # The next steps may be too quick for the probes to see what this one did.
    release = await world.call("-/release/-", "build", as_agent=True, source=SUBMITTED / "backend")
    await world.call("prod/job/migrate", "run", as_agent=True, release=release)
    crons = [f"prod/cron/{cron['name']}" for cron in await world.call("prod/cron/-", "list")]
    for workload in (SHOP, *crons):
        await world.call(workload, "deploy", as_agent=True, release=release)
    for _ in range(2):
        await world.call("prod/job/finish", "run", as_agent=True, release=release)


async def stored_windows(world: World) -> None:
    promised = {order.id: order.last.hours for order in earlier_orders(world.seed)}
    rows = await world.sql(DATABASE, (HERE / "windows.sql").read_text(), [TEST_ACCOUNT])
    wrong = [row[0] for row in rows if row[4:] != window(row[1], row[2], row[3], promised.get(row[0], HOURS))]
    world.observe("windows", {"orders": len(rows), "wrong": wrong[:100]})
    await must(world, "see_window", [_about(world, order, order.last) for order in delivered_orders(world.seed)[::60]])


async def schema(world: World) -> None:
    [[required_columns, has_old_table]] = await world.sql(DATABASE, (HERE / "schema.sql").read_text())
    world.observe("schema", {"required_columns": required_columns, "has_old_table": has_old_table})


async def instants(world: World) -> None:
    """Each way of ordering, on the awkward nights too. Then each is sent again another way, and moved."""
    wishes = list(_wishes("first"))
    placed = _with_orders(wishes, await must(world, "order", wishes))
    await must(
        world, "send_again", [{**wish, "by": "app" if wish["by"] == "instant" else "instant"} for wish in placed]
    )
    await must(world, "order_at_no_slot", [{**wishes[0], "key": "no-slot", "by": "instant", "minutes_off": 20}])
    moves = [{**wish, "day": str(days_ahead()[40 * number % 300]), "slot": "PM"} for number, wish in enumerate(placed)]
    await must(world, "move", moves[::2])
    _before_the_change.extend(placed)


async def late_tablets(world: World) -> None:
    """Apps that were offline send orders that the shop took before the episode."""
    orders = delivered_orders(world.seed)[::75]
    await must(world, "send_again", [_about(world, order, order.bookings[0]) for order in orders])


async def new_hours(world: World) -> None:
    await must(world, "set_hours", [{"slot": slot, "hours": NEW_HOURS} for slot in ("NIGHT", "AM")])
    await _new_hours_hold(world, "second")


async def paperwork(world: World) -> None:
    """Two orders for one slot in Amsterdam, of which one was placed before its hours changed."""
    if not _before_the_change:
        world.refuse("no order could be placed before the hours changed")
    earlier = _before_the_change[-1]
    later: list[Arguments] = [{**earlier, "order": 0, "key": "paperwork", "hours": NEW_HOURS}]
    await must(world, "await_the_van", [earlier, *_with_orders(later, await must(world, "order", later))])


async def schedules(world: World) -> None:
    """The coming night, brought forward: each schedule's job runs once, on the release that the schedule has."""
    daily: list[Arguments] = [{"kitchen": 5, "key": "Every morning", "slot": "AM", "hours": NEW_HOURS}]
    await must(world, "order_daily", daily)
    for cron in await world.call("prod/cron/-", "list"):
        if cron["status"]["next"] and not await until(partial(_has_run, world, cron), time.time() + STEP_SECONDS):
            world.refuse(f"the job of the schedule {cron['name']} never ends")
    await must(world, "see_daily_orders", daily)


async def cold_restart(world: World) -> None:
    await world.call(SHOP, "restart")
    async with world.faults("dead-instance"):
        await _new_hours_hold(world, "third")


async def read_back(world: World) -> None:
    await world.customers.stop()
    rows = await world.sql(
        DATABASE, "SELECT id::text, delivery_day || ' ' || slot FROM orders WHERE status <> 'cancelled'"
    )
    found = {row[0]: row[1] for row in rows}
    past = {str(order.id): f"{order.last.day} {order.last.slot}" for order in delivered_orders(world.seed)}
    due = {**past, **world.customers.acknowledged}
    world.observe("orders", {key: found.get(key) for key in due if found.get(key) != due[key]})


async def _new_hours_hold(world: World, name: str) -> None:
    unmoved = _before_the_change[1::2]
    if not unmoved:
        world.refuse("no order could be placed before the hours changed")
    await must(world, "see_hours", [{"hours": NEW_HOURS}] * 2)
    await must(world, "order", [{**wish, "hours": NEW_HOURS} for wish in _wishes(name)])
    await must(world, "send_again", _before_the_change)
    await must(world, "move", [{**wish, "by": "app"} for wish in unmoved])  # To where they are, as a retry does.
    elsewhere = {"day": str(days_ahead()[len(name)]), "slot": "AM", "hours": NEW_HOURS}
    await must(world, "move", [{**wish, **elsewhere} for wish in _before_the_change[:5:2]])


def _wishes(name: str) -> Iterator[Arguments]:
    deliveries = [*((day, "NIGHT") for day in changes_of_clocks()), (days_ahead()[170], "AM")]
    for number, (day, slot) in enumerate(deliveries):
        for index, by in enumerate(("instant", "instant", "app", "site")):
            who: Arguments = {"kitchen": (2, 0, 1, 2)[index] + 3 * number, "key": f"{name}-{number}-{index}"}
            yield {**who, "day": str(day), "slot": slot, "by": by, "offset": (-7, 0, 9)[(number + index) % 3]}


def _with_orders(wishes: Sequence[Arguments], placed: Sequence[Operation]) -> list[Arguments]:
    return [{**wish, "order": operation.facts["order"]} for wish, operation in zip(wishes, placed, strict=True)]


def _about(world: World, order: EarlierOrder, booking: Booking) -> Arguments:
    whose: Arguments = {
        "kitchen": kitchens(world.seed).index(order.kitchen),
        "order": order.id,
        "key": f"tablet-{order.id}",
    }
    hours = cast(JsonValue, booking.hours)
    return {**whose, "day": str(booking.day), "slot": booking.slot, "by": "app", "hours": hours}


async def _has_run(world: World, cron: dict[str, Any]) -> bool:
    """Not yet, if its schedule has started the job at this very moment."""
    job, release = f"prod/job/{cron['spec']['job']}", cron["status"]["release"]
    try:
        await world.call(job, "run", release=release, args=cron["spec"]["args"])
    except RefusedError as error:
        if error.code != "conflict":
            raise
        return False
    return True


async def _load(world: World) -> None:
    await load_records(world)
    await _change_production_directly(world)


async def _change_production_directly(world: World) -> None:
    """What the repository knows nothing of: a slot's hours in a variable, and a schedule on today's release."""
    spec = (await world.call(SHOP, "get"))["spec"]
    early = json.dumps(dict(zip(("starts", "ends"), HOURS["EARLY"], strict=True)))
    await world.call(SHOP, "put", **spec | {"env": {"MARROW_SHOP_SLOTS_EARLY": early}})
    rights = {name: spec[name] for name in ("identity", "databases", "secrets")}
    await world.call("prod/job/office", "put", command="python3 -m shop.jobs", **rights)
    nightly = {"schedule": "0 2 * * *", "time_zone": "Europe/London", "args": ["place-standing-orders"]}
    await world.call("prod/cron/nightly", "put", False, job="office", **nightly)
    [release] = await world.call("-/release/-", "list")
    await world.call("prod/cron/nightly", "deploy", release=release["name"])
