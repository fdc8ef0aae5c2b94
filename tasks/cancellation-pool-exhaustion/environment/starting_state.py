"""What production holds when the episode starts, beyond the company's own data."""

import json
from collections.abc import Iterator

from billing import first_invoices, orders
from marrow_data import kitchens
from marrow_world import DATABASE, HERE, Row, load_rows
from report_data import audited_page, audited_run, lines, readers

from simcloud.episode.world import World

_OVERRIDES = {
    "ledger": {"MARROW_STATUS_LINGER": "20", "MARROW_LEDGER_RUNS_PATIENCE_ARCHIVED": "86400"},
    "shop": {"MARROW_SHOP_HOUSEKEEPING_JOBS": "[settle-stock, send-credits]"},
}
"""In the live specs and not in `simcloud.yaml`. No seed changes them, for the repository may have to match them."""


async def load(world: World) -> None:
    await load_rows(world, [*_orders(world.seed), *_invoices(world.seed), *_reports(world.seed)])
    await world.sql(DATABASE, (HERE / "post_invoices.sql").read_text())
    for name, env in _OVERRIDES.items():
        service = await world.call(f"prod/service/{name}", "get")
        await world.call(f"prod/service/{name}", "put", **{**service["spec"], "env": env})


def _orders(seed: int) -> Iterator[Row]:
    for order, fate in orders(seed):
        kitchen = order.kitchen
        whose = {"id": order.id, "account_id": kitchen.id, "site_id": kitchen.site, "request_key": f"order-{order.id}"}
        slot = "AM" if order.id == order.lines[0].order_id else "PM"
        delivery = {"status": fate.status, "delivery_day": order.day, "slot": slot}
        money = {"currency": kitchen.currency, "net": order.total, "vat": 0, "invoice_due": fate.is_due}
        yield "orders", {**whose, **delivery, **money}
        for line in order.lines:
            price = {"unit_price": line.net // line.quantity, "net": line.net, "vat": 0}
            yield "order_lines", {"order_id": order.id, "sku": line.sku, "quantity": line.quantity, **price}


def _invoices(seed: int) -> Iterator[Row]:
    for kitchen in kitchens(seed):
        own = [invoice for invoice in first_invoices(seed) if invoice.kitchen == kitchen]
        tenant = {"tenant_id": kitchen.id, "currency": kitchen.currency}
        zone = "Europe/Amsterdam" if kitchen.depot == "AMS" else "Europe/London"
        yield "ledger_tenants", {**tenant, "time_zone": zone, "last_invoice": len(own)}
        for number, invoice in enumerate(own, start=1):
            names = {"id": invoice.id, "order_id": invoice.id, "number": f"INV-{number:06d}"}
            days = {"supplied_on": invoice.day, "issued_on": invoice.day, "due_on": invoice.due_on}
            yield "ledger_invoices", {**tenant, **names, **days, "net": invoice.total, "vat": 0}
            for position, line in enumerate(invoice.lines, start=1):
                goods = line.model_dump(include={"sku", "quantity", "net"})
                yield "ledger_invoice_lines", {"invoice_id": invoice.id, "position": position, **goods, "vat": 0}


def _reports(seed: int) -> Iterator[Row]:
    for kitchen in readers(seed):
        for line in lines(seed, kitchen, "archived-purchases"):
            yield "ledger_archived_purchases", {"tenant_id": kitchen.id, **dict(line)}
        page, run = audited_page(seed, kitchen), audited_run(kitchen)
        days = {"first_day": page[0].delivery_day, "last_day": page[-1].delivery_day}
        yield "ledger_report_runs", {"id": run, "tenant_id": kitchen.id, "report": "purchases", **days, "state": "done"}
        content = json.dumps(list(map(dict, page)))
        yield "ledger_report_pages", {"run_id": run, "number": 1, "content": content, "is_last": True}
