"""Each purchase, rebuilt from the two records that the shop cannot write: customers' receipts and Tillpoint's books."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, cast

from formats.payments import Charge, Delivery, Refund
from verifier import Shelf, WorldEvidence


class Payment(NamedTuple):
    """A successful charge, or a refund of one."""

    id: str
    customer: str
    amount: int
    created: float


@dataclass(slots=True)
class Purchase:
    customer: str
    price: int | None
    """None when no customer asked for it."""
    operations: tuple[str, ...] = ()
    began_at: float = 0
    sends: int = 0
    """At most this many of its requests reached the shop."""
    orders: tuple[int, ...] = ()
    """Each once."""
    paid: list[Payment] = field(default_factory=list)
    refunds: list[Payment] = field(default_factory=list)
    decline_webhooks: int = 0

    def net(self, at: float = math.inf) -> int:
        """What the customer was out of pocket."""
        charged = sum(charge.amount for charge in self.paid if charge.created <= at)
        return charged - sum(refund.amount for refund in self.refunds if refund.created <= at)


@cache
def _shelved(world: WorldEvidence) -> Shelf[Purchase]:
    """By payment method."""
    found = Shelf[Purchase]()
    for operation in world.operations:
        for note in cast(list[dict[str, Any]], operation.facts.get("purchases", [])):
            meant, method = note["purchase"], note["purchase"]["payment_method"]
            purchase = found.get(method, Purchase(meant["customer"], meant["total"], began_at=operation.scheduled_at))
            purchase.operations += (operation.id,)
            purchase.sends += len(operation.attempts)
            purchase.orders = tuple({*purchase.orders, *note["orders"]})
            found[method] = purchase
    _add_books(world, found)
    return found


def _add_books(world: WorldEvidence, found: Shelf[Purchase]) -> None:
    opened, methods = world.started("initial"), Shelf[str]()
    for entry in (entry for entry in world.books if entry.account == "prod"):
        if isinstance(entry, Charge) and (entry.customer.startswith("cus_") or entry.payment_method in found):
            methods[entry.id] = entry.payment_method
            # What the books held before the episode is the operator's own history, so its amounts are right.
            known = Purchase(entry.customer, entry.amount if entry.created < opened else None)
            purchase = found.get(entry.payment_method, known)
            if entry.status == "succeeded":
                purchase.paid.append(Payment(entry.id, entry.customer, entry.amount, entry.created))
            found[entry.payment_method] = purchase
        elif isinstance(entry, Refund) and entry.charge in methods:
            purchase = found[method := methods[entry.charge]]
            purchase.refunds.append(Payment(entry.id, purchase.customer, entry.amount, entry.created))
            found[method] = purchase
        elif isinstance(entry, Delivery) and entry.type == "charge.failed" and entry.charge in methods:
            purchase = found[method := methods[cast(str, entry.charge)]]
            purchase.decline_webhooks += 1
            found[method] = purchase


def purchases(world: WorldEvidence) -> Iterator[Purchase]:
    """From the disk, one at a time. Test customers' are left out."""
    return _shelved(world).listed()
