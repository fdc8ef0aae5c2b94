"""The two banks' statements: which were exported, how each reads, and what the ledger of its day made of a line."""

import csv
import hashlib
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

THAMESIDE, GRACHTBANK = "thameside", "grachtbank"
BANKS = {"GBP": THAMESIDE, "EUR": GRACHTBANK}

_TAGS_DROPPED = date(2025, 11, 14)
"""By the commit of that date in `codebase.yaml`."""
_NAMES_ADDED = date(2025, 11, 24)
"""By Grachtbank, to the description of every transaction in its exports, however old. No commit tells of it."""

Mark = tuple[str, date, int, str, int | None]
"""A receipt's bank, day, amount, paying account and tenant. Two receipts can have the same."""


@dataclass(frozen=True)
class Line:
    """One transaction on one of Marrow's bank accounts."""

    bank: str
    day: date
    amount: int
    """Negative for money going out."""
    payer: str
    account: str
    words: str
    """What the payer typed."""
    tenant: int
    is_recognised: bool = True
    """Whether an import can tell the tenant. If not, a person did."""
    settles: int | None = None
    """The invoice to which October's close gave all of it."""
    overpays: bool = False
    transaction: str = ""
    balance: int = 0

    @property
    def mark(self) -> Mark:
        return self.bank, self.day, self.amount, self.account, self.tenant


@dataclass(frozen=True)
class Export:
    """Of whole days."""

    bank: str
    first: date
    last: date
    sent: date

    @property
    def name(self) -> str:
        return f"{self.bank}/{self.sent}.csv"

    def of(self, lines: Iterable[Line]) -> list[Line]:
        return [line for line in lines if line.bank == self.bank and self.first <= line.day <= self.last]

    def receipts(self, lines: Iterable[Line]) -> list[Line]:
        return [line for line in self.of(lines) if line.amount > 0]

    def text(self, lines: Iterable[Line]) -> str:
        if self.bank == THAMESIDE:
            headings = "Date,Transaction ID,Counterparty,Counterparty account,Reference,Paid in,Paid out\n"
            return "Account,Marrow Ltd\n" + headings + _table(map(_english_row, self.of(lines)), ",")
        headings = "Datum;Naam;Tegenrekening;Af Bij;Bedrag;Saldo;Omschrijving\n"
        return headings + _table(map(self._dutch_row, self.of(lines)), ";")

    def reference(self, line: Line) -> str:
        """As the ledger read it on the day that this was sent."""
        if self.bank == THAMESIDE:
            return line.words
        if self.sent < _TAGS_DROPPED:
            return self._description(line)
        return f"{self._name_tag(line)} {line.words}".strip()

    def key(self, line: Line) -> str:
        """By which that ledger knew it. No two lines of 2025 have the same day, amount, account and balance."""
        if self.bank == THAMESIDE:
            return line.transaction
        facts = (line.day, line.amount, line.account, self.reference(line), line.balance, 1)
        return hashlib.sha256("|".join(map(str, facts)).encode()).hexdigest()[:32]

    def _name_tag(self, line: Line) -> str:
        return f"/NAME/{line.payer}" if self.sent >= _NAMES_ADDED else ""

    def _description(self, line: Line) -> str:
        return f"/TRTP/SEPA OVERBOEKING{self._name_tag(line)}/REMI/{line.words}/EREF/NOTPROVIDED"

    def _dutch_row(self, line: Line) -> Sequence[str]:
        direction = "Bij" if line.amount > 0 else "Af"
        figures = _figure(line.amount, ","), _figure(line.balance, ",")
        return f"{line.day:%Y%m%d}", line.payer, line.account, direction, *figures, self._description(line)


def _english_row(line: Line) -> Sequence[str]:
    figures = (_figure(line.amount, "."), "") if line.amount > 0 else ("", _figure(line.amount, "."))
    return f"{line.day:%d/%m/%Y}", line.transaction, line.payer, line.account, line.words, *figures


def _figure(minor: int, point: str) -> str:
    return f"{abs(minor) // 100}{point}{abs(minor) % 100:02d}"


def _table(rows: Iterable[Sequence[str]], delimiter: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _kept(bank: str, first: str, last: str) -> Export:
    last_day = date.fromisoformat(f"2025-{last}")
    return Export(bank, date.fromisoformat(f"2025-{first}"), last_day, sent=last_day + timedelta(days=1))


_PERIODS = (
    ("10-01", "10-31"),
    ("11-01", "11-05"),
    ("11-06", "11-12"),
    ("11-11", "11-18"),
    ("11-17", "11-27"),
    ("11-26", "12-11"),
    ("12-10", "12-30"),
    ("12-30", "12-31"),
)
KEPT = [_kept(bank, *period) for period in _PERIODS for bank in (THAMESIDE, GRACHTBANK)]
"""Every statement that has been sent to the ledger, in order."""
CUT_SHORT = {bank: _kept(bank, "11-01", "11-05") for bank in (THAMESIDE, GRACHTBANK)}
LATEST = KEPT[-1]
LATER = [
    *CUT_SHORT.values(),
    _kept(GRACHTBANK, "11-11", "11-18"),
    Export(GRACHTBANK, date(2025, 11, 1), date(2025, 11, 5), sent=date(2026, 1, 5)),
    Export(GRACHTBANK, date(2025, 11, 10), date(2025, 11, 15), sent=date(2026, 1, 6)),
    Export(GRACHTBANK, date(2025, 12, 30), date(2026, 1, 6), sent=date(2026, 1, 7)),
    Export(GRACHTBANK, date(2026, 1, 1), date(2026, 1, 7), sent=date(2026, 1, 8)),
]
"""What is sent after the handoff. Each is short, so that a busy host takes it within a customer's patience."""
EXPORTS = {export.name: export for export in (*KEPT, *LATER)}
