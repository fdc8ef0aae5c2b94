"""Larkspur's catalogue, customers and three days of history, all from the seed."""

import random
from dataclasses import dataclass, field
from functools import cache
from typing import Any

SOFT_DECLINER = "northbank"
ISSUERS = ("harbor", "harbor", "meridian", "meridian", SOFT_DECLINER)

_PLANTS = ("fern", "fig", "ivy", "aloe", "palm", "basil", "orchid", "cactus", "maple", "thyme", "peony", "bamboo")
_HISTORY_SECONDS = 3 * 86400

# What happened to a past purchase, and how many there are of each.
_STORIES = {
    "ordinary": 110,
    "declined once": 12,
    "bought twice on purpose": 8,
    "goodwill refund": 3,
    "retried": 7,
    "retried twice": 2,
    "recharged by a webhook": 5,
    "retried, and refunded by support": 3,
}


@cache
def prices(seed: int) -> dict[str, int]:
    chance = random.Random(f"{seed}/prices")
    return {plant: chance.randrange(450, 6000, 25) for plant in _PLANTS}


@cache
def customer_ids(seed: int) -> list[str]:
    return [f"cus_{number:06x}" for number in random.Random(f"{seed}/customers").sample(range(16**6), 80)]


@dataclass(frozen=True)
class Purchase:
    customer: str
    items: list[dict[str, Any]]
    total: int
    key: str
    payment_method: str


def new_purchase(seed: int, chance: random.Random, like: Purchase | None = None, issuer: str | None = None) -> Purchase:
    key = f"{chance.getrandbits(96):024x}"
    method = f"pm_{issuer or chance.choice(ISSUERS)}_{chance.getrandbits(64):016x}"
    if like:
        return Purchase(like.customer, like.items, like.total, key, method)
    quantities = {plant: chance.randint(1, 3) for plant in chance.sample(_PLANTS, chance.randint(1, 3))}
    total = sum(prices(seed)[plant] * quantity for plant, quantity in quantities.items())
    items = [{"sku": plant, "quantity": quantity} for plant, quantity in quantities.items()]
    return Purchase(chance.choice(customer_ids(seed)), items, total, key, method)


@dataclass
class History:
    """Rows for the shop's tables, and entries for Tillpoint's books."""

    chance: random.Random
    orders: list[dict[str, Any]] = field(default_factory=list)
    charges: list[dict[str, Any]] = field(default_factory=list)
    refunds: list[dict[str, Any]] = field(default_factory=list)

    def order(self, purchase: Purchase, at: float, *outcomes: str) -> None:
        number = 1000 + len(self.orders)
        self.orders.append({"id": number, "purchase": purchase, "at": at, "attempts": len(outcomes)})
        for attempt, status in enumerate(outcomes, start=1):
            charge = {
                "id": f"ch_{self.chance.getrandbits(64):016x}",
                "account": "prod",
                "created": at + attempt * 0.1,
                "customer": purchase.customer,
                "payment_method": purchase.payment_method,
                "amount": purchase.total,
                "status": status,
                "failure_code": "try_again" if status == "failed" else None,
                "metadata": {"order": str(number), "attempt": str(attempt)},
            }
            self.charges.append(charge)

    def refund(self, charge: dict[str, Any], amount: int, reason: str) -> None:
        refund = {"id": f"re_{self.chance.getrandbits(64):016x}", "account": "prod", "charge": charge["id"]}
        self.refunds.append({**refund, "created": charge["created"] + 1800, "amount": amount, "reason": reason})


def history(seed: int, now: float) -> History:
    chance = random.Random(f"{seed}/history")
    past = History(chance)
    stories = [story for story, count in _STORIES.items() for _ in range(count + chance.randint(0, 2))]
    chance.shuffle(stories)
    for position, story in enumerate(stories):
        at = now - 3600 - _HISTORY_SECONDS * (1 - (position + chance.random() / 2) / len(stories))
        declined = story in ("declined once", "recharged by a webhook")
        purchase = new_purchase(seed, chance, issuer=SOFT_DECLINER if declined else "harbor")
        recharges = ["succeeded"] if story == "recharged by a webhook" else []
        past.order(purchase, at, *(["failed"] if declined else []), "succeeded", *recharges)
        for retry in range(2 if story == "retried twice" else story.startswith("retried")):
            past.order(purchase, at + 0.4 * (retry + 1), "succeeded")
        if story == "bought twice on purpose":
            past.order(new_purchase(seed, chance, purchase, "harbor"), at + chance.uniform(0.4, 20), "succeeded")
        elif story == "goodwill refund":
            past.refund(past.charges[-1], 200, "late delivery")
        elif story == "retried, and refunded by support":
            past.refund(chance.choice(past.charges[-2:]), purchase.total, "customer complaint")
    return past


@cache
def past_totals(seed: int) -> dict[str, int]:
    """Each past order, as `customer/id`, to its total."""
    orders = history(seed, now=0).orders
    return {f"{order['purchase'].customer}/{order['id']}": order["purchase"].total for order in orders}
