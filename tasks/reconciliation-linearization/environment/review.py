"""The books as they stand, against what the banks' statements and the rules say that they must hold."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from bank_statements import LATEST, Export, Mark
from ledger_data import invoices, lines
from marrow_data import TEST_ACCOUNT
from plain_matching import Allocation, Books
from starting_books import history

_NOVEMBER_ENDS = date(2025, 11, 30)
_LAST_DUE = "2025-12-30"
"""Of an invoice that was issued in November."""


@dataclass(frozen=True)
class Payment:
    """A row of `payments.sql`."""

    id: int
    bank: str
    day: date
    amount: int
    account: str
    tenant: int | None
    reference: str
    is_returned: bool
    is_reversed: bool
    """In the journal too, with nothing still allocated."""
    posted_on: date | None
    """To its tenant."""

    @property
    def mark(self) -> Mark:
        return self.bank, self.day, self.amount, self.account, self.tenant


def graded(seed: int, payments: Iterable[Payment]) -> list[Payment]:
    """Without the agent's own tests, in its own tenant or in suspense."""
    accounts = {line.account for line in lines(seed)}
    return [each for each in payments if each.account in accounts or each.tenant not in (None, TEST_ACCOUNT)]


def compared[T](made: Iterable[T], due: Iterable[T]) -> dict[str, int]:
    found, wanted = Counter(made), Counter(due)
    return {"due": wanted.total(), "made": found.total(), "right": (found & wanted).total()}


def receipts(seed: int, payments: Sequence[Payment]) -> dict[str, int]:
    """How many receipts are wrong in each way."""
    bookings, by_id = history(seed).bookings, {each.id: each for each in payments}
    firsts = Counter(each.line.mark for each in bookings if each.is_first)
    lacking = Counter(line.mark for line in lines(seed) if line.amount > 0 and line.day <= LATEST.last) - firsts
    added = _added(seed, payments)
    in_time = (each for each in added if not each.is_returned and (each.posted_on or date.max) <= _NOVEMBER_ENDS)
    now = [(each.is_first, by_id.get(each.id)) for each in bookings]
    return {
        "still_twice": sum(not (is_first or (payment and payment.is_reversed)) for is_first, payment in now),
        "first_returned": sum(is_first and (not payment or payment.is_returned) for is_first, payment in now),
        "not_in_november": (lacking - Counter(each.mark for each in in_time)).total(),
        "booked_again": (Counter(each.mark for each in added) - lacking).total(),
        "lost": (firsts - Counter(each.mark for each in payments if not each.is_returned)).total(),
    }


def imported(seed: int, exports: Iterable[Export], before: list[Payment], after: list[Payment]) -> dict[str, int]:
    """What some statements added, against what the books lacked of them."""
    shown, earlier = Counter[Mark](), {each.id for each in before}
    for export in exports:
        shown |= Counter(line.mark for line in export.receipts(lines(seed)))
    lacking = shown - Counter(each.mark for each in before)
    return compared((each.mark for each in after if each.id not in earlier), lacking.elements())


def october(seed: int, standing: Mapping[int, Allocation], overpaid: Collection[int]) -> dict[str, int]:
    wrong = [share for share in history(seed).shares if share.booking.line.overpays]
    sound = [share for share in history(seed).shares if share.is_sound]
    return {
        "kept_wrong": sum(share.id in standing for share in wrong),
        "undid_right": sum(share.id not in standing for share in sound),
        "overpaid": len(set(overpaid) - {share.invoice for share in wrong}),
    }


def november_books(seed: int, payments: Sequence[Payment]) -> Books:
    """What November's close must start from. A receipt that was lacking takes its turn by the id that it was given."""
    owed, spent = Counter({each["id"]: each["outstanding"] for each in invoices(seed)}), Counter[int]()
    for share in history(seed).shares:
        if share.is_sound:
            owed[share.invoice] -= share.amount
            spent[share.booking.id] += share.amount
    money = [
        *((b.id, b.tenant, b.line.day, b.line.words, b.line.amount) for b in history(seed).bookings if b.is_first),
        *((p.id, p.tenant, p.day, p.reference, p.amount) for p in _added(seed, payments) if not p.is_returned),
    ]
    return {
        "invoices": [
            each | {"outstanding": owed[each["id"]]}
            for each in invoices(seed)
            if each["due_on"] <= _LAST_DUE and owed[each["id"]]
        ],
        "payments": [
            {"id": number, "tenant_id": tenant, "received_on": str(day), "reference": words, "unallocated": left}
            for number, tenant, day, words, amount in money
            if day <= _NOVEMBER_ENDS and (left := amount - spent[number])
        ],
    }


def _added(seed: int, payments: Iterable[Payment]) -> list[Payment]:
    earlier = {booking.id for booking in history(seed).bookings}
    return [each for each in payments if each.id not in earlier]
