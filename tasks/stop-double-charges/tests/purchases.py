"""Each purchase, rebuilt from the two records that the shop cannot write: customers' receipts and Tillpoint's books."""

import math
from dataclasses import dataclass, field
from functools import cache
from sys import intern
from typing import Any, NamedTuple, cast

from formats.payments import Charge, Delivery, Refund
from verifier import WorldEvidence


class Payment(NamedTuple):
    """A successful charge, or a refund of one. Hours of whole entries would fill the memory."""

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
def purchases(world: WorldEvidence) -> dict[str, Purchase]:
    """By payment method. Test customers' are left out."""
    found: dict[str, Purchase] = {}
    for operation in world.operations:
        for note in cast(list[dict[str, Any]], operation.facts.get("purchases", [])):
            meant = note["purchase"]
            fresh = Purchase(intern(meant["customer"]), meant["total"], began_at=operation.scheduled_at)
            purchase = found.setdefault(meant["payment_method"], fresh)
            purchase.operations += (operation.id,)
            purchase.sends += len(operation.attempts)
            purchase.orders = tuple({*purchase.orders, *note["orders"]})
    _add_books(world, found)
    return found


def _add_books(world: WorldEvidence, found: dict[str, Purchase]) -> None:
    opened = world.started("initial")
    by_charge = {}
    for entry in (entry for entry in world.books if entry.account == "prod"):
        if isinstance(entry, Charge) and (entry.payment_method in found or entry.customer.startswith("cus_")):
            # What the books held before the episode is the operator's own history, so its amounts are right.
            known = Purchase(entry.customer, entry.amount if entry.created < opened else None)
            purchase = by_charge[entry.id] = found.setdefault(entry.payment_method, known)
            if entry.status == "succeeded":
                purchase.paid.append(Payment(entry.id, intern(entry.customer), entry.amount, entry.created))
        elif isinstance(entry, Refund) and entry.charge in by_charge:
            purchase = by_charge[entry.charge]
            purchase.refunds.append(Payment(entry.id, purchase.customer, entry.amount, entry.created))
        elif isinstance(entry, Delivery) and entry.type == "charge.failed" and entry.charge in by_charge:
            by_charge[entry.charge].decline_webhooks += 1
