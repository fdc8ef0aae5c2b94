"""Puts the past into production: its tables, and the messages that were set aside."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from depots import SAMPLE
from haulier import notice
from marrow_data import kitchens, products
from marrow_world import Row, load_rows
from past import past
from stockroom import Lot, Stockroom

from simcloud.episode.world import World

_FIRST, _LAST = timedelta(days=13), timedelta(days=4)
"""How long ago. The queue has kept every message since the first, and the haulier has forgotten all up to the last."""


@dataclass(frozen=True)
class _Calendar:
    now: datetime
    moments: int

    def at(self, moment: int) -> datetime:
        return (self.now - _FIRST + (_FIRST - _LAST) * moment / self.moments).replace(microsecond=0)

    def day(self, ahead: int) -> date:
        return self.now.date() + timedelta(days=ahead)


async def load(world: World) -> None:
    room = past(world.seed)
    calendar = _Calendar(datetime.now(UTC), room.moment)
    lots = {lot: number for number, lot in enumerate(dict.fromkeys(each.lot for each in room.movements), 1)}
    await load_rows(world, [*_stock(room, lots, calendar), *_orders(world.seed, room, lots, calendar)])
    for each in room.set_aside:
        body = notice(each.top_ups, calendar.at(each.moment), each.is_older_form)
        await world.call("prod/queue/set-aside", "send", body=body)


def _stock(room: Stockroom, lots: dict[Lot, int], calendar: _Calendar) -> Iterator[Row]:
    sample = {"name": "Sample", "category": "dry", "unit": "box", "grams": 1, "storage": "ambient", "list_price": 1}
    yield "products", {"sku": SAMPLE, **sample}
    for lot, number in lots.items():
        place = {"id": number, "depot_id": lot.depot, "sku": lot.sku, "lot_code": lot.code}
        expires_on = calendar.day(room.days_good[lot.code]) if lot.code in room.days_good else None
        reserved = sum(order.quantity for order in room.orders if order.lot == lot)
        yield "stock_lots", {**place, "expires_on": expires_on, "on_hand": room.on_hand(lot), "reserved": reserved}
    for top_up in room.top_ups:
        goods = {"lot_id": lots[top_up.source], "to_depot": top_up.target.depot, "quantity": top_up.quantity}
        paper = {"id": top_up.id, "key": f"depot-{top_up.id}", "ordered_at": calendar.at(top_up.moment)}
        yield "stock_top_ups", {**paper, **goods, "state": top_up.state}
    for each in room.movements:
        change = {"lot_id": lots[each.lot], "kind": each.kind, "on_hand": each.on_hand, "reserved": each.reserved}
        yield "stock_movements", {**change, "reference": each.reference, "moved_at": calendar.at(each.moment)}


def _orders(seed: int, room: Stockroom, lots: dict[Lot, int], calendar: _Calendar) -> Iterator[Row]:
    depot, sku, _ = room.orders[0].lot
    price = next(product.price for product in products(seed) if product.sku == sku)
    for order, kitchen in zip(room.orders, (each for each in kitchens(seed) if each.depot == depot), strict=True):
        day, placed_at = calendar.day(order.days_ahead), calendar.at(order.moment)
        whose = {"account_id": kitchen.id, "site_id": kitchen.site, "request_key": f"web-{order.id}"}
        when = {"status": "confirmed", "delivery_day": day, "slot": "AM", "placed_at": placed_at}
        line = {"order_id": order.id, "sku": sku, "quantity": order.quantity}
        amounts = {"net": price * order.quantity, "vat": 0}
        held = {"client_id": kitchen.id, "depot_id": depot, "day": day, "status": "held", "changed_at": placed_at}
        yield "orders", {"id": order.id, **whose, **when, "currency": kitchen.currency, **amounts}
        yield "order_lines", {**line, "unit_price": price, **amounts}
        yield "stock_reservations", {"order_id": order.id, **held}
        yield "stock_reservation_lines", {**line, "tracked": True}
        yield "stock_allocations", {"order_id": order.id, "lot_id": lots[order.lot], "quantity": order.quantity}
        yield "pick_jobs", {"order_id": order.id}
