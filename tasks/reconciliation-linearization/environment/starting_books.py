"""What the ledger made of it all before the episode: the kept statements, replayed as it imported them."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache

from bank_statements import KEPT, Export, Line
from ledger_data import JANUARY_TOTAL, bank_account, invoices, january_invoice, lines
from marrow_data import Kitchen, kitchens
from plain_matching import names_in

_TERMS = timedelta(days=30)
_OCTOBER_CLOSED = date(2025, 11, 5)

Row = tuple[str, dict[str, object]]


@dataclass(frozen=True)
class Booking:
    """A row of `ledger_payments`."""

    id: int
    line: Line
    export: Export
    is_first: bool

    @property
    def tenant(self) -> int | None:
        return self.line.tenant if self.is_first or self.line.is_recognised else None


@dataclass(frozen=True)
class Share:
    """A row of `ledger_allocations`."""

    id: int
    booking: Booking
    invoice: int
    amount: int

    @property
    def is_sound(self) -> bool:
        return self.booking.is_first and not self.booking.line.overpays


@dataclass
class History:
    owing: dict[int, int]
    bookings: list[Booking] = field(default_factory=list)
    shares: list[Share] = field(default_factory=list)

    def book(self, booking: Booking, named: list[int]) -> None:
        self.bookings.append(booking)
        left = booking.line.amount
        for invoice in named:
            if amount := left if booking.line.settles else min(left, self.owing[invoice]):
                self.shares.append(Share(len(self.shares) + 1, booking, invoice, amount))
                self.owing[invoice] -= amount
                left -= amount


@cache
def history(seed: int) -> History:
    found = History({each["id"]: each["outstanding"] for each in invoices(seed)})
    first_id, keys, booked = random.Random(f"{seed}/payments").randrange(10_000, 90_000), set[str](), set[Line]()
    for export in KEPT:
        issued = {
            (each["tenant_id"], each["number"]): each["id"]
            for each in invoices(seed)
            if date.fromisoformat(each["due_on"]) - _TERMS <= export.sent
        }
        for line in export.receipts(lines(seed)):
            if export.key(line) in keys:
                continue
            named = [issued[line.tenant, name] for name in names_in(line.words) if (line.tenant, name) in issued]
            if not line.settles and any(found.owing[invoice] < 0 for invoice in named):
                break
            booking = Booking(first_id + len(found.bookings), line, export, is_first=line not in booked)
            found.book(booking, [line.settles] if line.settles else named)
            keys.add(export.key(line))
            booked.add(line)
    return found


@cache
def possible_debts(seed: int, kitchen: Kitchen) -> set[int]:
    """Its balance at first, and after any of the corrections and receipts that are to come. No allocation moves it."""
    own = [booking for booking in history(seed).bookings if booking.tenant == kitchen.id]
    invoiced = sum(each["outstanding"] for each in invoices(seed) if each["tenant_id"] == kitchen.id)
    unbooked = {line for line in lines(seed) if line.tenant == kitchen.id} - {booking.line for booking in own}
    to_come = [line for line in lines(seed) if line in unbooked and line.amount > 0]
    debts = {invoiced + JANUARY_TOTAL - sum(booking.line.amount for booking in own)}
    for change in (*(each.line.amount for each in own if not each.is_first), *(-line.amount for line in to_come)):
        debts |= {debt + change for debt in debts}
    return debts


def rows(seed: int) -> Iterator[Row]:
    currencies, every = {kitchen.id: kitchen.currency for kitchen in kitchens(seed)}, list(invoices(seed))
    for kitchen in kitchens(seed):
        count = 1 + sum(each["tenant_id"] == kitchen.id for each in every)
        settings = {"currency": kitchen.currency, "time_zone": "Europe/London", "locked_through": "2025-10-31"}
        yield "ledger_tenants", {"tenant_id": kitchen.id, **settings, "last_invoice": count}
        yield "ledger_payer_accounts", {"payer_account": bank_account(kitchen), "tenant_id": kitchen.id}
        latest = {"number": f"INV-{count:06d}", "due_on": "2026-02-01", "outstanding": JANUARY_TOTAL}
        every.append({"id": january_invoice(kitchen), "tenant_id": kitchen.id, **latest})
    for each in every:
        issued = date.fromisoformat(each["due_on"]) - _TERMS
        row = {key: each[key] for key in ("id", "tenant_id", "number", "due_on")} | {"order_id": each["id"]}
        money = {"currency": currencies[each["tenant_id"]], "net": each["outstanding"], "vat": 0}
        yield "ledger_invoices", {**row, "supplied_on": issued, "issued_on": issued, **money}
    for booking in history(seed).bookings:
        yield "ledger_payments", _payment(booking, currencies[booking.line.tenant])
    for share in history(seed).shares:
        yield "ledger_allocations", _allocation(share)


def _payment(booking: Booking, currency: str) -> dict[str, object]:
    line, export = booking.line, booking.export
    bank = {"bank": line.bank, "bank_key": export.key(line), "received_on": line.day, "currency": currency}
    payer = {"payer": line.payer, "payer_account": line.account, "reference": export.reference(line)}
    return {"id": booking.id, "tenant_id": booking.tenant, **bank, **payer, "amount": line.amount}


def _allocation(share: Share) -> dict[str, object]:
    booking = share.booking
    ends = {"tenant_id": booking.tenant, "payment_id": booking.id, "invoice_id": share.invoice}
    day = _OCTOBER_CLOSED if booking.line.settles else booking.export.sent
    return {"id": share.id, **ends, "amount": share.amount, "allocated_at": f"{day} 10:00Z"}
