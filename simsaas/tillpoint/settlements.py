"""What a movement of money comes to in dollars, and the report that lists such movements."""

import csv
import io
from collections.abc import Iterable, Mapping
from decimal import ROUND_HALF_EVEN, Decimal
from typing import Literal, NamedTuple

from formats.payments import DECIMALS, Charge, SettlementLine
from formats.providers import Currency

FEE_SHARE = Decimal("0.029")
FEE_CENTS = 30
DISPUTE_FEE_CENTS = 1500

_COLUMNS = ("id", "created", "type", "source", "charge", "amount", "currency", "gross", "fee", "net")


class Movement(NamedTuple):
    at: float
    type: Literal["charge", "refund", "dispute", "dispute_reversal"]
    source: str
    charge: Charge
    amount: int
    """Towards the merchant."""

    @property
    def key(self) -> str:
        return f"{self.type}/{self.source}"


def _whole(cents: Decimal) -> int:
    return int(cents.to_integral_value(ROUND_HALF_EVEN))


def line_of(movement: Movement, settlement: str, number: int, rates: Mapping[Currency, Decimal]) -> SettlementLine:
    currency = movement.charge.currency
    gross = _whole((movement.amount * rates[currency]).scaleb(DECIMALS["usd"] - DECIMALS[currency]))
    fee = {"charge": _whole(gross * FEE_SHARE) + FEE_CENTS, "dispute": DISPUTE_FEE_CENTS}.get(movement.type, 0)
    return SettlementLine(
        id=f"{settlement}_{number}",
        account=movement.charge.account,
        created=movement.at,
        settlement=settlement,
        type=movement.type,
        source=movement.source,
        charge=movement.charge.id,
        amount=movement.amount,
        currency=currency,
        gross=gross,
        fee=fee,
        net=gross - fee,
    )


def report(lines: Iterable[SettlementLine]) -> str:
    """No column holds a merchant's own text, which a spreadsheet could take for a formula."""
    text = io.StringIO()
    csv.writer(text).writerows([_COLUMNS, *([getattr(line, column) for column in _COLUMNS] for line in lines)])
    return text.getvalue()
