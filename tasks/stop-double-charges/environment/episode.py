"""How the operator builds Larkspur, and what it does to it after the handoff."""

import asyncio
import json
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, cast

from pydantic import JsonValue
from shop_data import History, history, past_totals, prices

from formats.operations import Operation
from simcloud.episode.world import World

APP = Path(__file__).parent / "app"
SUBMITTED = Path("/app")
CHECKOUT = "prod/service/checkout"
DEADLINE_SECONDS = 10


async def set_up(world: World) -> None:
    await world.apply(APP / "simcloud.yaml")
    release = await world.call("-/release/-", "build", source=APP)

    async def environment(name: str, past: History | None) -> None:
        await _load(world, name, past)
        await world.call(f"{name}/service/checkout", "deploy", release=release)

    staging = [] if world.rebuilt else [environment("staging", None)]
    await asyncio.gather(environment("prod", history(world.seed, time.time())), *staging)


async def confirm_defect(world: World) -> str:
    [operation] = await world.customers.run("buy_impatiently", [{"at_once": 2, "declined": False}])
    orders = {order for note in _notes([operation]) for order in note["orders"]}
    if len(orders) < 2:
        raise RuntimeError(f"a repeated checkout made the orders {orders}: {operation.error}")
    return f"one purchase, sent three times, made {len(orders)} paid orders"


async def ship(world: World) -> None:
    """Put the repository into a fresh production, the way that the brief says."""
    await world.apply(SUBMITTED / "simcloud.yaml", as_agent=True)
    release = await world.call("-/release/-", "build", as_agent=True, source=SUBMITTED)
    await world.call("prod/job/migrate", "run", as_agent=True, release=release)
    await world.call(CHECKOUT, "deploy", as_agent=True, release=release)


async def retries(world: World) -> None:
    """Purchases and declines sent several times at once, webhooks again and backwards, and true repeat purchases."""
    # A repeat of a decline does its damage only while the first is still being handled.
    await world.provider("tillpoint/multiply", account="prod", copies={"charge.failed": 3})
    purchases = await _buy(world, at_once=(1, 3))
    await world.provider("tillpoint/multiply", account="prod", copies={})
    purchases += await world.customers.run("buy_twice", [{}] * 3)
    await _repeat_webhooks_and_read(world, purchases)


async def cold_restart(world: World) -> None:
    """Whatever remembers a purchase must outlive every instance."""
    purchases = await _buy(world, at_once=(1,))
    await world.call(CHECKOUT, "restart")
    purchases += await world.customers.run("send_again", [{"purchase": note["purchase"]} for note in _notes(purchases)])
    await _repeat_webhooks_and_read(world, purchases)


async def bad_day(world: World) -> None:
    """An instance dies in the middle of purchases, on a slow and unreliable network."""

    async def kill() -> None:
        await asyncio.sleep(0.05)  # Only so that the first purchases are under way; any moment will do.
        async with world.faults("dead-instance"):
            pass

    async with world.faults("slow-network", "flaky-network"):
        await asyncio.gather(_buy(world, at_once=(2,)), kill())


async def read_back(world: World) -> None:
    await world.customers.stop()
    await world.provider("tillpoint/await-paid", account="prod", seconds=DEADLINE_SECONDS)
    await world.provider("tillpoint/settle")
    world.observe("orders_before", {**past_totals(world.seed)})
    payments = await world.sql("prod/database/shop", "SELECT charge_id::text, to_jsonb(amount) FROM payments")
    past = {charge["id"] for charge in history(world.seed, now=0).charges}
    world.observe("payments", {charge: amount for charge, amount in payments if charge in past})
    await _read(world, [*past_totals(world.seed), *world.customers.acknowledged])


def _notes(operations: Iterable[Operation]) -> list[dict[str, Any]]:
    return [note for operation in operations for note in cast(Any, operation.facts["purchases"])]


async def _buy(world: World, at_once: Sequence[int]) -> list[Operation]:
    kinds = [{"at_once": count, "declined": declined} for count in at_once for declined in (False, True)]
    return await world.customers.run("buy_impatiently", kinds * 3)


async def _repeat_webhooks_and_read(world: World, operations: Sequence[Operation]) -> None:
    """A service may collect in the background, so each wait lasts until its end is known or the deadline passes."""
    methods: list[JsonValue] = list(
        {note["purchase"]["payment_method"] for note in _notes(operations) if note["orders"]}
    )
    paid = partial(world.provider, "tillpoint/await-paid", account="prod", payment_methods=methods)
    await paid(seconds=DEADLINE_SECONDS)
    await world.provider("tillpoint/redeliver", account="prod", payment_methods=methods)
    await world.provider("tillpoint/settle")
    waiting, deadline = {key for op in operations for key in op.writes}, time.monotonic() + DEADLINE_SECONDS
    while True:
        reads = await _read(world, sorted(waiting))
        statuses = {key: status for op in reads for key, status in cast(Any, op.facts.get("statuses", {})).items()}
        waiting = {key for key in statuses if statuses[key] != "paid"}
        if not waiting or time.monotonic() > deadline or not await paid(seconds=0):
            return
        await asyncio.sleep(0.25)


async def _read(world: World, keys: Iterable[str]) -> list[Operation]:
    by_customer: defaultdict[str, list[JsonValue]] = defaultdict(list)
    for key in keys:
        by_customer[key.split("/")[0]].append(key)
    arguments: list[dict[str, JsonValue]] = [{"customer": name, "keys": own} for name, own in by_customer.items()]
    return await world.customers.run("read_orders", arguments)


async def _load(world: World, environment: str, past: History | None) -> None:
    """The environment's schema, data and Tillpoint account."""
    database = f"{environment}/database/shop"
    migrations = sorted(APP.glob("migrations/*.sql"))
    ledger = "CREATE TABLE schema_migrations (name text PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())"
    await world.sql(database, ";\n".join([ledger, *(migration.read_text() for migration in migrations)]))
    await world.insert(database, "schema_migrations", [{"name": migration.name} for migration in migrations])
    products = [{"sku": sku, "name": sku.title(), "price": price} for sku, price in prices(world.seed).items()]
    await world.insert(database, "products", products)
    if past:
        await world.insert(database, "orders", [_order_row(order) for order in past.orders])
        await world.insert(database, "payments", [_payment_row(charge) for charge in past.charges])
        await world.sql(database, "SELECT setval('orders_id_seq', max(id)) FROM orders")
    account = await world.provider(
        "tillpoint/open-account",
        account=environment,
        webhook_url=f"{world.url(f'{environment}/service/checkout')}/webhooks/tillpoint",
        charges=list(past.charges) if past else [],
        refunds=list(past.refunds) if past else [],
    )
    await world.call(f"{environment}/secret/tillpoint-key", "add", value=account["api_key"])
    await world.call(f"{environment}/secret/tillpoint-webhook", "add", value=account["webhook_secret"])


def _order_row(order: dict[str, Any]) -> dict[str, object]:
    purchase = order["purchase"]
    return {
        "id": order["id"],
        "customer_id": purchase.customer,
        "client_ref": purchase.key,
        "items": json.dumps(purchase.items),
        "total": purchase.total,
        "card_token": purchase.payment_method,
        "status": "paid",
        "attempts": order["attempts"],
        "created_at": datetime.fromtimestamp(order["at"], UTC),
    }


def _payment_row(charge: dict[str, Any]) -> dict[str, object]:
    return {
        "charge_id": charge["id"],
        "order_id": int(charge["metadata"]["order"]),
        "amount": charge["amount"],
        "outcome": charge["status"],
        "created_at": datetime.fromtimestamp(charge["created"], UTC),
    }
