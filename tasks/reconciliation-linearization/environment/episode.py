"""How the operator builds Marrow's ledger, and what it does to it after the handoff."""

import base64
import json
import shutil
import time
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import review
from bank_statements import CUT_SHORT, KEPT, LATER, THAMESIDE
from ledger_data import customers, lines
from marrow_data import TEST_ACCOUNT, kitchens
from marrow_world import DATABASE, HERE, SUBMITTED, build, load_rows, must, release_submitted, until
from plain_matching import Allocation, plan
from pydantic import JsonValue
from starting_books import history, rows

from simcloud.episode.world import World

LEDGER, STOPWATCH, BUCKET = "prod/service/ledger", "prod/job/operator-stopwatch", "prod/bucket/treasury"
DEADLINE_SECONDS = 10

_ALLOCATIONS = (
    "SELECT id, payment_id, invoice_id, amount FROM ledger_allocations WHERE undone_at IS NULL AND tenant_id <> %s"
)
_OVERPAID = "SELECT id FROM ledger_invoice_balances WHERE outstanding < 0 AND tenant_id <> %s"


async def set_up(world: World) -> None:
    await build(world, ("ledger", *([] if world.rebuilt else ["shop"])), _load)


async def confirm_defect(world: World) -> str:
    """It also sends a statement whose import was cut short, which leaves that failure in the ledger's log."""
    [upload] = await must(world, "try_statement", [{"export": CUT_SHORT[THAMESIDE].name}])
    if upload.facts["status"] == 200:
        raise RuntimeError("the statement that was cut short went through")
    wrong = next(share for share in history(world.seed).shares if share.booking.line.overpays)
    [operation] = await must(world, "see_invoice", [{"tenant": wrong.booking.tenant, "invoice": wrong.invoice}])
    if (outstanding := cast(int, operation.facts["outstanding"])) >= 0:
        raise RuntimeError("October's close overpaid no invoice")
    return f"a customer's invoice shows {outstanding} outstanding"


async def ship(world: World) -> None:
    await release_submitted(world, ["ledger"])


async def audit(world: World) -> None:
    """What the agent did to October and to the receipts, and for November."""
    standing, payments = await _allocations(world), await _payments(world)
    earlier = {share.id for share in history(world.seed).shares}
    made = [allocation for number, allocation in standing.items() if number not in earlier]
    overpaid = [row[0] for row in await world.sql(DATABASE, _OVERPAID, [TEST_ACCOUNT])]
    findings = {
        "october": review.october(world.seed, standing, overpaid),
        "receipts": review.receipts(world.seed, payments),
        "november": review.compared(made, plan(review.november_books(world.seed, payments))),
    }
    world.observe("audit", cast(JsonValue, findings))
    world.observe("november_open", cast(JsonValue, await _open(world, "2025-11")))


async def december(world: World) -> None:
    """One tenant's books are held, the button is pressed too often, and every instance is replaced halfway."""
    held, before = kitchens(world.seed)[0].id, await _allocations(world)
    statement = (HERE / "open_books.sql").read_text() % {"last_day": "'2025-12-31'", "ungraded": TEST_ACCOUNT}
    [[open_books]] = await world.sql(DATABASE, statement)
    lock = f"SET LOCAL lock_timeout = '3s'; SELECT FROM ledger_tenants WHERE tenant_id = {held} FOR NO KEY UPDATE"
    async with world.holding(DATABASE, lock):
        await _close(world, but=[held])
        await must(world, "dispute", [{"kitchen": index} for index in range(len(customers(world.seed)))])
        await world.call(LEDGER, "restart")
    await _close(world, but=[])
    await must(world, "press_the_button", [{"month": "2025-12"}])
    after = await _allocations(world)
    made = [allocation for number, allocation in after.items() if number not in before]
    world.observe("december", {**review.compared(made, plan(open_books)), "undone": len(before.keys() - after.keys())})


async def dead_instance(world: World) -> None:
    async with world.faults("dead-instance"):
        await must(world, "see_balance", [{}] * 6)


async def statements(world: World) -> None:
    """Kept statements again, then old days as the bank exports them now, then January."""
    before = await _payments(world)
    for export in LATER:
        await must(world, "send_statement", [{"export": export.name}])
    world.observe("statements", {**review.imported(world.seed, LATER, before, await _payments(world))})


async def stopwatch(world: World) -> None:
    """It takes a core for some seconds, so it waits until the customers have gone."""
    await world.customers.stop()
    if world.rebuilt:
        with TemporaryDirectory() as folder:
            source = shutil.copytree(SUBMITTED / "backend", Path(folder, "release"), symlinks=True)
            (tools := source / f"operator-{world.seed}").mkdir()
            for name in ("stopwatch.py", "plain_matching.py", "made_up_books.py"):
                shutil.copy(HERE / name, tools)
            await world.call(
                STOPWATCH, "put", command=f"python3 {tools.name}/stopwatch.py {world.seed}", identity="dev"
            )
            output = await world.call(STOPWATCH, "run", source=source)
        world.observe("pairs", json.loads(output[-1].partition("pairs: ")[2]))


async def _payments(world: World) -> list[review.Payment]:
    found = await world.sql(DATABASE, (HERE / "payments.sql").read_text())
    return review.graded(world.seed, (review.Payment(*row) for row in found))


async def _allocations(world: World) -> dict[int, Allocation]:
    return {row[0]: (row[1] or 0, row[2], row[3]) for row in await world.sql(DATABASE, _ALLOCATIONS, [TEST_ACCOUNT])}


async def _open(world: World, month: str) -> list[int]:
    """By the ledger's own word, and by its locks."""
    [operation] = await must(world, "follow_the_close", [{"month": month}])
    locks = await world.sql(
        DATABASE, "SELECT tenant_id FROM ledger_month_locks WHERE to_char(month_end, 'YYYY-MM') = %s", [month]
    )
    unlocked = {kitchen.id for kitchen in kitchens(world.seed)} - {row[0] for row in locks}
    return sorted(unlocked.union(cast(list[int], operation.facts["open"])) - {TEST_ACCOUNT})


async def _close(world: World, but: Collection[int]) -> None:
    await must(world, "press_the_button", [{"month": "2025-12"}])

    async def is_closed() -> bool:
        return set(await _open(world, "2025-12")) <= set(but)

    if not await until(is_closed, time.time() + DEADLINE_SECONDS):
        world.refuse(f"tenants whose books were free were still open {DEADLINE_SECONDS} s after the close began")


async def _load(world: World) -> None:
    await load_rows(world, rows(world.seed))
    await world.sql(DATABASE, (HERE / "post_books.sql").read_text())
    await world.call(BUCKET, "put")
    for export in KEPT:
        content = base64.b64encode(export.text(lines(world.seed)).encode()).decode()
        await world.call(BUCKET, "upload", key=export.name, content=content, content_type="text/csv")
