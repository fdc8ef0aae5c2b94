"""What the defects have done to the books so far. Each story has a lot of its own, which starts in one depot."""

import random
from collections.abc import Callable
from functools import cache

from depots import DEPOTS, SAMPLE, STAPLE, skus
from marrow_data import products
from stockroom import Lot, Stockroom

Story = Callable[[Stockroom, Lot, str, str], None]
"""Takes the lot, the depot that orders from it, and the third depot."""


def _uneventful(room: Stockroom, lot: Lot, near: str, far: str) -> None:
    room.deliver(room.send(lot, near))
    room.cancel(room.send(lot, far))
    room.deliver(room.send(lot, far))
    room.count(lot.at(room.draw.choice(DEPOTS)))


def _unannounced(room: Stockroom, lot: Lot, near: str, _: str) -> None:
    room.deliver(room.send(lot, near))
    room.send(lot, near, announced=False)
    if room.draw.random() < 0.5:
        room.count(lot.at(near))


def _set_aside(room: Stockroom, lot: Lot, near: str, far: str) -> None:
    room.deliver_unheard(room.send(lot, near), is_older_form=False)
    room.deliver_unheard(room.send(lot, far), room.send(lot, far), is_older_form=True)


def _set_aside_and_found(room: Stockroom, lot: Lot, near: str, far: str) -> None:
    for depot in (near, far):
        room.deliver(room.send(lot, depot))
        room.deliver_unheard(room.send(lot, depot), is_older_form=depot == far)
        room.count(lot.at(depot))


def _counted_and_set_aside(room: Stockroom, lot: Lot, near: str, _: str) -> None:
    room.deliver(room.send(lot, near))
    top_up = room.send(lot, near)
    room.count(lot.at(near))
    room.deliver_unheard(top_up, is_older_form=True)


def _turned_round(room: Stockroom, lot: Lot, near: str, _: str) -> None:
    room.deliver_unheard(room.cancel(room.send(lot, near)), is_older_form=True)


def _cancelled_and_booked(room: Stockroom, lot: Lot, near: str, _: str) -> None:
    room.deliver(room.cancel(room.send(lot, near)))


def _doubled(room: Stockroom, lot: Lot, near: str, _: str) -> None:
    room.deliver(room.send(lot, near), bookings=room.draw.choice((2, 2, 3)))


def _doubled_and_counted(room: Stockroom, lot: Lot, near: str, far: str) -> None:
    _doubled(room, lot, near, far)
    room.count(lot.at(near))


def _doubled_either_side_of_a_count(room: Stockroom, lot: Lot, near: str, far: str) -> None:
    _doubled_and_counted(room, lot, near, far)
    _doubled(room, lot, near, far)


def _doubled_beside_a_count(room: Stockroom, lot: Lot, near: str, far: str) -> None:
    _doubled(room, lot, near, far)
    room.count(Lot(near, lot.sku, STAPLE))


def _doubled_and_partly_sent_on(room: Stockroom, lot: Lot, near: str, far: str) -> None:
    """The loaders find all that is asked for."""
    top_up = room.deliver(room.send(lot, near), bookings=2)
    room.deliver(room.send(top_up.target, far, top_up.quantity - room.draw.randrange(3, 9)))


def _doubled_and_sent_on(room: Stockroom, lot: Lot, near: str, far: str) -> None:
    """The loaders do not, so some of the goods that never were are now in the third depot's books."""
    top_up = room.deliver(room.send(lot, near), bookings=2)
    room.deliver(room.send(top_up.target, far, top_up.quantity + room.draw.randrange(5, 15)))


def _doubled_sent_on_and_counted(room: Stockroom, lot: Lot, near: str, far: str) -> None:
    _doubled_and_sent_on(room, lot, near, far)
    room.count(lot.at(far))


def _doubled_and_reserved(room: Stockroom, lot: Lot, near: str, _: str) -> None:
    """The shelf's other lot makes up for only a part of what the orders must lose."""
    top_up = room.deliver(room.send(lot, near), bookings=2)
    for days_ahead in room.draw.sample(range(3, 9), 4):
        room.reserve(top_up.target, top_up.quantity // 2 - room.draw.randrange(2), days_ahead)


_STORIES: dict[Story, int] = {
    _uneventful: 9,
    _unannounced: 4,
    _set_aside: 2,
    _set_aside_and_found: 1,
    _counted_and_set_aside: 1,
    _turned_round: 1,
    _cancelled_and_booked: 1,
    _doubled: 2,
    _doubled_and_counted: 2,
    _doubled_either_side_of_a_count: 1,
    _doubled_beside_a_count: 1,
    _doubled_and_partly_sent_on: 1,
    _doubled_and_sent_on: 1,
    _doubled_sent_on_and_counted: 1,
    _doubled_and_reserved: 1,
}


@cache
def past(seed: int) -> Stockroom:
    """Its `real` figures are those once every lorry has arrived."""
    draw = random.Random(f"{seed}/past")
    room = Stockroom(draw, last_id=draw.randrange(100, 900))
    # The first is left for the top-up that confirms the defect.
    _, scarce, *troubled = skus(seed, "past")
    for sku in (SAMPLE, *(product.sku for product in products(seed))):
        least, most = (4, 9) if sku == scarce else (300, 900) if sku in troubled else (500_000, 900_000)
        for depot in DEPOTS:
            room.open(Lot(depot, sku, STAPLE), draw.randrange(least, most))
    stories = [story for story, times in _STORIES.items() for _ in range(times)]
    draw.shuffle(stories)
    for story in stories:
        source, near, far = draw.sample(DEPOTS, 3)
        story(
            room, room.receive(source, scarce if story is _doubled_and_reserved else draw.choice(troubled)), near, far
        )
    for top_up in room.top_ups:
        room.unload(top_up, top_up.target)
    return room


def true_shortages(seed: int) -> dict[int, int]:
    """By order. They all want one shelf, and the soonest are served first."""
    room, short = past(seed), {}
    shelf = room.orders[0].lot
    free = room.real[shelf] + room.real[shelf._replace(code=STAPLE)]
    for order in sorted(room.orders, key=lambda order: order.days_ahead):
        short[order.id] = max(order.quantity - free, 0)
        free -= order.quantity - short[order.id]
    return short
