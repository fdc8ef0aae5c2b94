"""Marrow's deliveries, who has invoiced them when the episode starts, and what the journal must come to."""

import datetime
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import count, groupby
from typing import NamedTuple

from marrow_data import Kitchen, kitchens
from report_data import Line, lines, newcomers


@dataclass(frozen=True)
class Fate:
    """What became of an order's invoice while the ledger was slow."""

    by_shop: bool = False
    is_due: bool = True
    """The shop never heard an answer, whether or not the ledger committed."""
    by_finance: int = 0
    """Under references that are no order's. Finance took a new one each time that it got no answer."""
    has_twin: bool = False
    """The kitchen had the same goods twice that day."""
    status: str = "delivered"


_SETTLED = Fate(by_shop=True, is_due=False)
_ON_THE_VAN = Fate(is_due=False, status="out")
_BACKLOG = (
    *[Fate()] * 7,
    *[Fate(by_shop=True)] * 2,
    *[Fate(by_finance=1)] * 5,
    *[Fate(by_finance=2)] * 2,
    Fate(by_shop=True, by_finance=1),
    *[replace(_SETTLED, by_finance=1)] * 2,
    Fate(by_finance=1, has_twin=True),
    Fate(by_finance=2, has_twin=True),
)
_TWIN_OFFSET = 25
_DEPOSIT_DAY = "2025-11-03"
"""Before any newcomer's first delivery."""


@dataclass(frozen=True)
class Paper:
    """An order or an invoice. An invoice from before the episode has its reference for an id."""

    id: int
    kitchen: Kitchen
    lines: Sequence[Line]

    @property
    def day(self) -> str:
        return self.lines[0].delivery_day

    @property
    def due_on(self) -> datetime.date:
        return datetime.date.fromisoformat(self.day) + datetime.timedelta(days=30)

    @property
    def total(self) -> int:
        return sum(line.net for line in self.lines)


class Posting(NamedTuple):
    supply: str
    """A tenant and a day."""
    entry: int
    at: float
    """When its transaction began."""
    amount: int


@cache
def orders(seed: int) -> list[tuple[Paper, Fate]]:
    backlog, found = random.Random(f"{seed}/backlog").sample(_BACKLOG, len(_BACKLOG)), []
    for kitchen in kitchens(seed):
        by_order = groupby(lines(seed, kitchen, "purchases"), lambda line: line.order_id)
        own = [Paper(number, kitchen, list(goods)) for number, goods in by_order]
        for order in own:
            fate = _SETTLED if kitchen not in newcomers(seed) else _ON_THE_VAN if order is own[-1] else backlog.pop()
            found.append((order, fate))
            if fate.has_twin:
                found.append((replace(order, id=order.id + _TWIN_OFFSET), Fate()))
    return found


@cache
def _deposits(seed: int) -> list[Paper]:
    """For crates. They have no order either, and are rightly charged."""
    draw, found = random.Random(f"{seed}/deposits"), []
    for number, kitchen in enumerate(newcomers(seed), start=draw.randrange(90_000_000, 99_000_000)):
        crates = draw.randrange(5, 30)
        line = Line(delivery_day=_DEPOSIT_DAY, order_id=number, sku="CRATE-DEPOSIT", quantity=crates, net=crates * 400)
        found.append(Paper(number, kitchen, [line]))
    return found


@cache
def first_invoices(seed: int) -> list[Paper]:
    references = count(_deposits(seed)[-1].id + 1)
    stand_ins = [replace(order, id=next(references)) for order, fate in orders(seed) for _ in range(fate.by_finance)]
    return [*(order for order, fate in orders(seed) if fate.by_shop), *_deposits(seed), *stand_ins]


def owed(seed: int) -> Counter[str]:
    """For each supply, once the vans are back."""
    totals = Counter[str]()
    for paper in (*(order for order, _ in orders(seed)), *_deposits(seed)):
        totals[f"{paper.kitchen.id}/{paper.day}"] += paper.total
    return totals


def mischarged(seed: int, postings: Sequence[Posting]) -> list[str]:
    left = owed(seed)
    for posting in postings:
        left[posting.supply] -= posting.amount
    return sorted(supply for supply, amount in left.items() if amount)


def doubled(seed: int, postings: Sequence[Posting]) -> list[Posting]:
    """The episode's invoices whose transactions left a supply that was already charged at more than is owed."""
    due, first = owed(seed), {invoice.id for invoice in first_invoices(seed)}

    def is_double(new: Posting) -> bool:
        own = [each for each in postings if each.supply == new.supply]
        charged = sum(each.amount for each in own if each.entry <= new.entry or each.at == new.at)
        return charged > max(due[new.supply], new.amount)

    return [each for each in postings if each.amount > 0 and each.entry not in first and is_double(each)]
