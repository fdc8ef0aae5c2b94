"""Fernhill's books, schools and past orders, all from the seed."""

import random
from dataclasses import dataclass
from functools import cache

PRODUCTION_ORDERS = 12_000
FEW_ORDERS = 40


@cache
def prices(seed: int) -> dict[str, int]:
    chance = random.Random(f"{seed}/prices")
    return {f"978-{number:07d}": chance.randrange(399, 4500) for number in chance.sample(range(10**7), 24)}


@cache
def schools(seed: int) -> list[str]:
    return [f"sch_{number:05d}" for number in random.Random(f"{seed}/schools").sample(range(10**5), 600)]


@dataclass(frozen=True)
class Basket:
    school: str
    lines: list[tuple[str, int, int]]
    """ISBN, quantity and unit price."""

    @property
    def total(self) -> int:
        return sum(quantity * price for _, quantity, price in self.lines)

    @property
    def points(self) -> int:
        return sum(quantity * (price // 100) for _, quantity, price in self.lines)


def new_basket(seed: int, chance: random.Random) -> Basket:
    books = chance.sample(list(prices(seed).items()), chance.randint(1, 3))
    return Basket(chance.choice(schools(seed)), [(isbn, chance.randint(1, 30), price) for isbn, price in books])


@cache
def past_orders(seed: int, count: int) -> dict[int, Basket]:
    chance = random.Random(f"{seed}/history")
    return {number: new_basket(seed, chance) for number in range(1, count + 1)}


@cache
def past_totals(seed: int) -> dict[str, dict[str, int]]:
    """By school: each past order in production, as `school/id`, to its total."""
    totals: dict[str, dict[str, int]] = {school: {} for school in schools(seed)}
    for number, basket in past_orders(seed, PRODUCTION_ORDERS).items():
        totals[basket.school][f"{basket.school}/{number}"] = basket.total
    return totals
