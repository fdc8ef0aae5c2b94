"""Fernhill's books, schools and past orders, all from the seed."""

import random
from functools import cache
from typing import NamedTuple

PRODUCTION_ORDERS = 12_000
FEW_ORDERS = 40

_READING_LISTS = 1000


@cache
def prices(seed: int) -> dict[str, int]:
    chance = random.Random(f"{seed}/prices")
    return {f"978-{number:07d}": chance.randrange(399, 4500) for number in chance.sample(range(10**7), 24)}


@cache
def schools(seed: int) -> list[str]:
    return [f"sch_{number:05d}" for number in random.Random(f"{seed}/schools").sample(range(10**5), 600)]


class Basket(NamedTuple):
    school: str
    lines: list[tuple[str, int, int]]
    """ISBN, quantity and unit price."""
    total: int
    points: int


def new_basket(seed: int, chance: random.Random) -> Basket:
    books = chance.sample(list(prices(seed).items()), chance.randint(1, 3))
    lines = [(isbn, chance.randint(1, 30), price) for isbn, price in books]
    total = sum(quantity * price for _, quantity, price in lines)
    points = sum(quantity * (price // 100) for _, quantity, price in lines)
    return Basket(chance.choice(schools(seed)), lines, total, points)


@cache
def past_orders(seed: int, count: int) -> dict[int, Basket]:
    """Schools share reading lists. A trial computes this six times, and drawing each basket anew would slow it."""
    chance = random.Random(f"{seed}/history")
    lists = [new_basket(seed, chance) for _ in range(min(count, _READING_LISTS))]
    orders = zip(chance.choices(schools(seed), k=count), chance.choices(lists, k=count), strict=True)
    return {n: Basket(school, own.lines, own.total, own.points) for n, (school, own) in enumerate(orders, start=1)}


@cache
def past_totals(seed: int) -> dict[str, dict[str, int]]:
    """By school: each past order in production, as `school/id`, to its total."""
    totals: dict[str, dict[str, int]] = {school: {} for school in schools(seed)}
    for number, basket in past_orders(seed, PRODUCTION_ORDERS).items():
        totals[basket.school][f"{basket.school}/{number}"] = basket.total
    return totals
