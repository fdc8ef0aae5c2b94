"""What really happened: each kitchen's invoices, and the transactions on Marrow's bank accounts."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import cache, partial
from typing import Any

import made_up_books
from bank_statements import BANKS, GRACHTBANK, Line
from marrow_data import Kitchen, kitchens
from plain_matching import Books, names_in

_INVOICES = 40
JANUARY_TOTAL = 12_345
"""Each kitchen also has an invoice that no close of 2025 can touch, to dispute."""

_OCTOBER_DAY = date(2025, 10, 20)
_STOPPED_ON, _LAST_LOST_DAY = date(2025, 11, 3), date(2025, 11, 5)
"""Each bank's first statement of November has a line that names an overpaid invoice, and its import ended there."""
_OPENING_BALANCE = 5_000_000


def customers(seed: int) -> list[Kitchen]:
    """They come on a schedule. The one that is left out has its books held by a challenge."""
    return kitchens(seed)[1:]


def january_invoice(kitchen: Kitchen) -> int:
    return 100_000 + kitchen.id


def bank_account(kitchen: Kitchen) -> str:
    return f"NL{kitchen.id % 89 + 10}GRAC{kitchen.owner:010d}" if kitchen.currency == "EUR" else f"{kitchen.owner:2>14}"


def invoices(seed: int) -> list[dict[str, Any]]:
    """Before any allocation."""
    return _books(seed)["invoices"]


@cache
def lines(seed: int) -> list[Line]:
    """In the order of the statements."""
    draw, found = random.Random(f"{seed}/lines"), list[Line]()
    for index, kitchen in enumerate(kitchens(seed)):
        own = sorted((each for each in invoices(seed) if each["tenant_id"] == kitchen.id), key=lambda i: i["number"])
        october = list(_october(draw, kitchen, own, has_both_errors=index < 3))
        overpaid = {each["number"] for each in own for line in october if line.overpays and line.settles == each["id"]}
        found += [*october, *_ordinary(seed, kitchen, overpaid)]
        if kitchen.currency == "EUR":
            found += _lookalikes(draw, kitchen, own[3], is_first=index == 2)
        if index in (1, 2):
            found += _around_the_stop(draw, kitchen, own[2])
    return list(_numbered(draw, sorted(found, key=lambda line: line.day)))


@cache
def _books(seed: int) -> Books:
    ids = [kitchen.id for kitchen in kitchens(seed)]
    return made_up_books.books(random.Random(f"{seed}/books"), ids, _INVOICES * len(ids))


def _line(kitchen: Kitchen, day: date, amount: int, words: str) -> Line:
    return Line(BANKS[kitchen.currency], day, amount, kitchen.name, bank_account(kitchen), words, kitchen.id)


def _october(draw: random.Random, kitchen: Kitchen, own: list[dict[str, Any]], has_both_errors: bool) -> Iterator[Line]:
    """Two payments for each of three invoices. The second is right, a penny short, or more than was owed."""
    excess = draw.randrange(2, 9000)
    short, over = (-1, excess) if has_both_errors else (draw.choice((0, -1)), draw.choice((0, excess)))
    first, second, third = (invoice["outstanding"] for invoice in own[:3])
    pairs = [(first // 2, first - first // 2 + short), (second // 2, second - second // 2 + over)]
    for invoice, amounts in zip(own, [*pairs, (third, draw.randrange(1000, 9000))], strict=False):
        for paid, amount in ((amounts[0], amounts[0]), (sum(amounts), amounts[1])):
            line = _line(kitchen, _OCTOBER_DAY, amount, invoice["number"])
            yield replace(line, settles=invoice["id"], overpays=paid > invoice["outstanding"])


def _ordinary(seed: int, kitchen: Kitchen, overpaid: set[str]) -> Iterator[Line]:
    """One that was never booked names no invoice, so it makes no difference at which step it is imported."""
    for each in _books(seed)["payments"]:
        if each["tenant_id"] == kitchen.id:
            day, words = date.fromisoformat(each["received_on"]), each["reference"]
            is_plain = _STOPPED_ON <= day <= _LAST_LOST_DAY or overpaid.intersection(names_in(words))
            yield _line(kitchen, day, each["unallocated"], "weekly account" if is_plain else words)


def _lookalikes(draw: random.Random, kitchen: Kitchen, invoice: dict[str, Any], is_first: bool) -> Iterator[Line]:
    """Receipts that were booked twice, and receipts that only look so."""
    paid, some = partial(_line, kitchen), partial(draw.randrange, 2000, 40_000)
    yield paid(date(2025, 11, draw.choice((11, 12))), invoice["outstanding"] // 3, f"part of {invoice['number']}")
    for day in (draw.choice((8, 14, 17, 18, 22)), draw.choice((27, 28))):
        yield from [paid(date(2025, 11, day), some(), "bar and kitchen")] * 2
    if is_first:
        private = f"NL{draw.randrange(10, 99)}GRAC{draw.randrange(10**9, 10**10)}"
        yield replace(paid(date(2025, 11, 18), some(), f"for {kitchen.name}"), account=private, is_recognised=False)
    yield paid(date(2025, 12, 30), some(), "weekly account")
    again = paid(date(2026, 1, draw.randrange(2, 7)), some(), "weekly account")
    yield from (again, replace(again, amount=-again.amount), again) if is_first else (again, again)


def _around_the_stop(draw: random.Random, kitchen: Kitchen, overpaid: dict[str, Any]) -> Iterator[Line]:
    twin = _line(kitchen, _STOPPED_ON, draw.randrange(2000, 40_000), "bar and kitchen")
    yield from (twin, _line(kitchen, _STOPPED_ON, draw.randrange(1000, 9000), overpaid["number"]), twin)


def _numbered(draw: random.Random, found: list[Line]) -> Iterator[Line]:
    moved, first = Counter[str](), draw.randrange(10**6, 10**7)
    for number, line in enumerate(found, start=first):
        moved[line.bank] += line.amount
        transaction = "" if line.bank == GRACHTBANK else f"TS-{number}"
        yield replace(line, transaction=transaction, balance=_OPENING_BALANCE + moved[line.bank])
