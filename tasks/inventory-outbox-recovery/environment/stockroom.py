"""The depots as they really are, beside what their books say."""

import random
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from depots import HEAVY


class Lot(NamedTuple):
    depot: str
    sku: str
    code: str

    def __str__(self) -> str:
        return "/".join(self)

    def at(self, depot: str) -> "Lot":
        return self._replace(depot=depot)


@dataclass(frozen=True)
class Movement:
    lot: Lot
    kind: str
    on_hand: int
    reserved: int
    reference: str
    moment: int


@dataclass
class TopUp:
    id: int
    source: Lot
    target: Lot
    quantity: int
    on_the_lorry: int
    moment: int
    announced: bool
    state: str = "sent"


@dataclass(frozen=True)
class Notice:
    """The haulier's word that a lorry is at the dock, which was set aside."""

    top_ups: list[int]
    is_older_form: bool
    moment: int


@dataclass(frozen=True)
class Order:
    """A restaurant's, all of which is reserved from one lot."""

    id: int
    lot: Lot
    quantity: int
    days_ahead: int
    moment: int


@dataclass
class Stockroom:
    """Each thing that happens takes the next moment."""

    draw: random.Random
    last_id: int
    moment: int = 1
    real: Counter[Lot] = field(default_factory=Counter)
    days_good: dict[str, int] = field(default_factory=dict)
    """By lot code. Each new lot expires before the earlier ones, so that it is the next to leave its shelf."""
    movements: list[Movement] = field(default_factory=list)
    top_ups: list[TopUp] = field(default_factory=list)
    set_aside: list[Notice] = field(default_factory=list)
    orders: list[Order] = field(default_factory=list)

    def on_hand(self, lot: Lot) -> int:
        return sum(movement.on_hand for movement in self.movements if movement.lot == lot)

    def open(self, lot: Lot, units: int) -> None:
        self.real[lot] += units
        self.movements.append(Movement(lot, "receipt", units, 0, "receipt/opening", 0))

    def receive(self, depot: str, sku: str) -> Lot:
        lot, units = Lot(depot, sku, f"L{self._next_id()}{self.draw.choice('BCDKMR')}"), self.draw.randrange(170, 260)
        self.days_good[lot.code] = 200 - 3 * len(self.days_good)
        self.real[lot] += units
        self._move(lot, "receipt", units, f"receipt/grn-{self._next_id()}")
        return lot

    def send(self, lot: Lot, depot: str, quantity: int = 0, announced: bool = True) -> TopUp:
        quantity = quantity or self.draw.randrange(18, HEAVY)
        loaded, number = min(quantity, self.real[lot]), self._next_id()
        self.real[lot] -= loaded
        self.top_ups.append(TopUp(number, lot, lot.at(depot), quantity, loaded, self.moment, announced))
        self._move(lot, "transfer_out", -quantity, f"top-up/{number}")
        return self.top_ups[-1]

    def deliver(self, top_up: TopUp, bookings: int = 1) -> TopUp:
        self.unload(top_up, top_up.target)
        self._move(top_up.target, "transfer_in", top_up.quantity, f"top-up/{top_up.id}")
        self.movements += self.movements[-1:] * (bookings - 1)
        top_up.state = "arrived"
        return top_up

    def deliver_unheard(self, *top_ups: TopUp, is_older_form: bool) -> None:
        for top_up in top_ups:
            self.unload(top_up, top_up.target)
        self.set_aside.append(Notice([top_up.id for top_up in top_ups], is_older_form, self.moment))
        self.moment += 1

    def cancel(self, top_up: TopUp) -> TopUp:
        self.unload(top_up, top_up.source)
        self._move(top_up.source, "transfer_in", top_up.quantity, f"top-up/{top_up.id}")
        top_up.state = "cancelled"
        return top_up

    def unload(self, top_up: TopUp, lot: Lot) -> None:
        self.real[lot] += top_up.on_the_lorry
        top_up.on_the_lorry = 0

    def count(self, lot: Lot) -> None:
        """Each finds that a few units have gone missing, besides whatever else was wrong."""
        self.real[lot] -= self.draw.randrange(1, 5)
        difference = self.real[lot] - self.on_hand(lot)
        self._move(lot, "found" if difference > 0 else "lost", difference, f"count/cycle-{self._next_id()}")

    def reserve(self, lot: Lot, quantity: int, days_ahead: int) -> None:
        order = Order(7000 + self._next_id(), lot, quantity, days_ahead, self.moment)
        self.orders.append(order)
        self._move(lot, "reserve", 0, f"order/{order.id}", reserved=quantity)

    def _move(self, lot: Lot, kind: str, on_hand: int, reference: str, reserved: int = 0) -> None:
        self.movements.append(Movement(lot, kind, on_hand, reserved, reference, self.moment))
        self.moment += 1

    def _next_id(self) -> int:
        self.last_id += 1
        return self.last_id
