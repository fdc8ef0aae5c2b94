"""What production's database holds of the earlier orders, as the shop of the time wrote it."""

import hashlib
import json
import random
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, time
from itertools import pairwise

from marrow_data import Kitchen, kitchens, products
from marrow_world import DATABASE, Row, load_rows
from windows import Booking, EarlierOrder, earlier_orders, hours_served, zone_of

from simcloud.episode.world import World

_FIRST_ATTEMPT = datetime(2025, 10, 20, 9, tzinfo=UTC)
_TIDIED_UP_TO = datetime(2025, 9, 1, tzinfo=UTC)


async def load_records(world: World) -> None:
    orders, draw = earlier_orders(world.seed), random.Random(f"{world.seed}/messages")
    quiet = draw.sample(kitchens(world.seed), 4)
    await load_rows(world, (row for order in orders for row in _rows(world.seed, order)))
    owners = [kitchen.owner for kitchen in quiet]
    await world.sql(DATABASE, "UPDATE users SET muted = '{order_confirmed}' WHERE id = ANY(%s)", [owners])
    emails = {row[0]: row[1] for row in await world.sql(DATABASE, "SELECT id, email FROM users")}
    messages = [
        _message(world.seed, order, emails[order.kitchen.owner], kind, booking, detail)
        for order in orders
        for kind, booking, detail in _news(order, draw)
        if booking.at >= _TIDIED_UP_TO and not (kind == "order_confirmed" and order.kitchen in quiet)
    ]
    await world.insert(DATABASE, "notifications", sorted(messages, key=lambda row: str(row["created_at"])))
    await world.insert(DATABASE, "standing_orders", [_standing(world.seed, draw.choice(kitchens(world.seed)), draw)])
    await world.sql(DATABASE, "ANALYZE notifications, order_promises, order_history")


def _moves(order: EarlierOrder) -> Iterator[tuple[Booking, dict[str, str]]]:
    for was, now in pairwise(order.bookings):
        yield now, {"from_day": str(was.day), "from_slot": was.slot, "to_day": str(now.day), "to_slot": now.slot}


def _news(order: EarlierOrder, draw: random.Random) -> Iterator[tuple[str, Booking, dict[str, str]]]:
    """Each message gives the hours of the moment at which it is written, so the last may not be the promise."""
    yield "order_confirmed", order.bookings[0], {}
    for move, detail in _moves(order):
        yield "order_rescheduled", move, detail
    if order.is_delivered:
        day, slot = order.last.day, order.last.slot
        at = datetime.combine(day, time.fromisoformat(order.last.hours[slot][0]), zone_of(order.kitchen.depot))
        yield "order_out", Booking(at.astimezone(UTC), day, slot, hours_served(at, draw)), {}


def _message(
    seed: int, order: EarlierOrder, email: str, kind: str, booking: Booking, detail: Mapping[str, str]
) -> dict[str, object]:
    starts, ends = booking.hours[booking.slot]
    total = f"{'€' if order.kitchen.currency == 'EUR' else '£'}{2 * products(seed)[0].price / 100:.2f}"
    facts = {"order": order.id, "day": str(booking.day), "total": total, "site": "Back door", **detail}
    return {
        "user_id": order.kitchen.owner,
        "email": email,
        "kind": kind,
        "facts": json.dumps(facts | {"starts": starts, "ends": ends}),
        "created_at": booking.at,
        "sent_at": booking.at,
    }


def _standing(seed: int, kitchen: Kitchen, draw: random.Random) -> dict[str, object]:
    when = {"weekdays": [draw.randint(1, 7)], "slot": "AM"}
    basket = json.dumps({products(seed)[0].sku: 2})
    return {"account_id": kitchen.id, "site_id": kitchen.site, "name": "The usual", "basket": basket, **when}


def _rows(seed: int, order: EarlierOrder) -> Iterator[Row]:
    product, first = products(seed)[0], order.bookings[0]
    request = json.dumps([order.kitchen.site, str(first.day), first.slot, {product.sku: 2}, None], sort_keys=True)
    yield (
        "orders",
        {
            "id": order.id,
            "account_id": order.kitchen.id,
            "site_id": order.kitchen.site,
            "request_key": f"tablet-{order.id}",
            "request_hash": hashlib.sha256(request.encode()).hexdigest(),
            "status": "delivered" if order.is_delivered else "confirmed",
            "delivery_day": order.last.day,
            "slot": order.last.slot,
            "currency": order.kitchen.currency,
            "net": 2 * product.price,
            "vat": 0,
            "placed_at": first.at,
            "channel": "app",
        },
    )
    amounts = {"quantity": 2, "unit_price": product.price, "net": 2 * product.price, "vat": 0}
    yield "order_lines", {"order_id": order.id, "sku": product.sku, **amounts}
    placed = json.dumps({"day": str(first.day), "slot": first.slot})
    yield "order_history", {"order_id": order.id, "what": "placed", "at": first.at, "detail": placed}
    for move, detail in _moves(order):
        yield (
            "order_history",
            {"order_id": order.id, "what": "rescheduled", "at": move.at, "detail": json.dumps(detail)},
        )
    if first.at >= _FIRST_ATTEMPT:
        shift = first.at.astimezone(zone_of(order.kitchen.depot)).isoformat()[-6:]
        starts, ends = (f"{first.day}T{at}:00{shift}" for at in first.hours[first.slot])
        yield "order_promises", {"order_id": order.id, "due": json.dumps({"starts_at": starts, "ends_at": ends})}
