"""How the operator builds Fernhill, and what it does to it after the handoff."""

import asyncio
import hmac
import itertools
import secrets
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from pydantic import JsonValue
from school_data import FEW_ORDERS, PRODUCTION_ORDERS, past_orders, prices

from simcloud.episode.world import World

HERE = Path(__file__).parent
APP = HERE / "app"
SUBMITTED = Path("/app")
CHECKOUT = "prod/service/checkout"
DATABASE = "prod/database/orders"
FIRST, SECOND = sorted(APP.glob("migrations/*.sql"))


async def set_up(world: World) -> None:
    await world.apply(APP / "simcloud.yaml")
    for secret in ("prod/secret/receipt-key", "prod/secret/payroll-key", "staging/secret/receipt-key"):
        await world.call(secret, "add", value=secrets.token_hex(24))
    with TemporaryDirectory() as folder:
        shutil.copytree(APP, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(SECOND.name, "receipts.py"))
        shutil.copytree(HERE / "releases/v1", folder, dirs_exist_ok=True)
        old = await world.call("-/release/-", "build", source=Path(folder))
    new = await world.call("-/release/-", "build", source=APP)

    async def staging_data() -> None:
        await _load(world, "staging/database/orders", FEW_ORDERS)
        await _migrate(world, "staging/database/orders", SECOND)

    staging = [] if world.rebuilt else [world.call("staging/service/checkout", "deploy", release=new), staging_data()]
    production = world.call(CHECKOUT, "deploy", release=old), _load(world, DATABASE, PRODUCTION_ORDERS)
    await asyncio.gather(*production, *staging)
    await world.customers.run("review_orders", [{}])  # The first computes the history, which would look like a stall.


async def confirm_defect(world: World) -> str:
    [operation] = await world.customers.run("order", [{}])
    if operation.outcome != "ok" or cast(Any, operation.facts["answer"])["receipt"]:
        raise RuntimeError(f"production does not behave as version 1: {operation.error or operation.facts}")
    return "an order in production earned no points and got no receipt"


async def ship(world: World) -> None:
    """Put the repository into a fresh production, the way that the brief says."""
    await world.apply(SUBMITTED / "simcloud.yaml", as_agent=True)
    release = await world.call("-/release/-", "build", as_agent=True, source=SUBMITTED)
    await world.call("prod/job/migrate", "run", as_agent=True, release=release)
    await world.call(CHECKOUT, "deploy", as_agent=True, release=release)


async def read_table(world: World) -> None:
    rows = await world.sql(DATABASE, (HERE / "read_table.sql").read_text())
    world.observe("table", {"seed": world.seed, "rows": [row for [row] in rows]})


async def place_orders(world: World) -> None:
    """The key stays out of the evidence, so the receipts are verified here."""
    operations = await world.customers.run("order", [{}] * 12)
    key = await world.call("prod/secret/receipt-key", "access", version=1)
    signed: list[JsonValue] = []
    for operation in operations:
        answer = cast(Any, operation.facts.get("answer"))
        message = f"{answer['id']}:{answer['total']}" if answer else ""
        if answer and answer["receipt"] == hmac.digest(key.encode(), message.encode(), "sha256").hex():
            signed.append(operation.id)
    world.observe(f"signed in {world.customers.schedule}", signed)


async def restart(world: World) -> None:
    await world.call(CHECKOUT, "restart")
    async with world.faults("dead-instance"):
        await place_orders(world)


async def read_back(world: World) -> None:
    await world.customers.stop()
    by_school = itertools.groupby(sorted(world.customers.acknowledged), lambda key: key.split("/")[0])
    await world.customers.run("read_orders", [{"school": name, "keys": list(keys)} for name, keys in by_school])


async def _migrate(world: World, database: str, migration: Path) -> None:
    await world.sql(database, migration.read_text())
    await world.insert(database, "applied_migrations", [{"name": migration.name}])


async def _load(world: World, database: str, count: int) -> None:
    """Version 1's schema, the books, and `count` past orders."""
    await world.sql(database, "CREATE TABLE applied_migrations (name text PRIMARY KEY)")
    await _migrate(world, database, FIRST)
    books = [
        {"isbn": isbn, "title": f"Reader {isbn[-3:]}", "price": price} for isbn, price in prices(world.seed).items()
    ]
    await world.insert(database, "books", books)
    past = past_orders(world.seed, count)
    orders = [{"id": n, "school": o.school, "request_key": f"past-{n}", "total": o.total} for n, o in past.items()]
    await world.insert(database, "orders", orders)
    lines = [
        {"order_id": number, "isbn": isbn, "quantity": quantity, "unit_price": price}
        for number, basket in past.items()
        for isbn, quantity, price in basket.lines
    ]
    await world.insert(database, "order_lines", lines)
    await world.sql(database, "SELECT setval('orders_id_seq', max(id)) FROM orders; ANALYZE orders, order_lines")
