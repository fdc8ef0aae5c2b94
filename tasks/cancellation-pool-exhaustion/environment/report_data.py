"""What Marrow's kitchens have bought, and so what each report must say."""

import datetime
import random
from functools import cache
from typing import Literal

from marrow_data import Kitchen, kitchens, products
from pydantic import BaseModel

Report = Literal["purchases", "archived-purchases"]

PAGE_ROWS = 100
YEARS: dict[Report, int] = {"purchases": 2025, "archived-purchases": 2022}
_ORDERS, _LINES = 45, 7


class Line(BaseModel, frozen=True):
    delivery_day: str
    order_id: int
    sku: str
    quantity: int
    net: int


def readers(seed: int) -> list[Kitchen]:
    """The scheduled customers. Their books do not change."""
    return kitchens(seed)[:9]


def newcomers(seed: int) -> list[Kitchen]:
    """Their deliveries came while the ledger was slow."""
    return kitchens(seed)[9:]


def period(report: Report) -> dict[str, str]:
    return {"from": f"{YEARS[report]}-01-01", "to": f"{YEARS[report]}-12-31"}


@cache
def lines(seed: int, kitchen: Kitchen, report: Report) -> list[Line]:
    """In the report's order."""
    draw, found = random.Random(f"{seed}/{kitchen.id}/{report}"), []
    days = sorted(draw.sample(range(330), _ORDERS) if kitchen in readers(seed) else draw.sample(range(312, 350), 8))
    for number, day in enumerate(days):
        delivered = datetime.date(YEARS[report], 1, 1) + datetime.timedelta(days=day)
        order = (YEARS[report] - 2020) * 1_000_000 + day * 1000 + kitchens(seed).index(kitchen) * 50 + number
        for product in sorted(draw.sample(products(seed), _LINES), key=lambda product: product.sku):
            quantity = draw.randrange(1, 9)
            net = quantity * product.price
            found.append(Line(delivery_day=str(delivered), order_id=order, sku=product.sku, quantity=quantity, net=net))
    return found


def invoices(seed: int, kitchen: Kitchen) -> dict[int, int]:
    """Each order's total. An invoice from before the episode has its order's id."""
    totals: dict[int, int] = {}
    for line in lines(seed, kitchen, "purchases"):
        totals[line.order_id] = totals.get(line.order_id, 0) + line.net
    return totals


def audited_run(kitchen: Kitchen) -> int:
    """The id of a run that was read to its end before the episode."""
    return kitchen.site


def audited_page(seed: int, kitchen: Kitchen) -> list[Line]:
    """That run's only one."""
    return lines(seed, kitchen, "purchases")[:10]
