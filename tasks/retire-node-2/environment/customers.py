"""What couriers' scanners and the claims desk do."""

from typing import cast

from deliveries import new_receipt, past_receipts
from pydantic import BaseModel

from traffic.customer import Customer, journey

RECEIPTS = "prod/receipts"


class Receipt(BaseModel):
    signed_by: str


@journey(RECEIPTS)
def deliver(customer: Customer) -> None:
    receipt, signed_by = new_receipt(customer.random)
    kept = customer.send("PUT", f"/receipts/{receipt}", {"signed_by": signed_by}).parse(Receipt, 201)
    customer.expect(kept.signed_by == signed_by, f"{receipt} was kept as signed by {kept.signed_by}")
    customer.writes[receipt] = signed_by


def _read(customer: Customer, receipt: str) -> None:
    reply = customer.send("GET", f"/receipts/{receipt}")
    customer.reads[receipt] = None if reply.status == 404 else reply.parse(Receipt).signed_by


@journey(RECEIPTS)
def look_up(customer: Customer) -> None:
    receipt, signed_by = customer.random.choice(list(past_receipts(customer.seed).items()))
    _read(customer, receipt)
    customer.expect(customer.reads[receipt] == signed_by, f"{receipt} is missing or wrong")


@journey(RECEIPTS)
def audit(customer: Customer) -> None:
    for receipt in cast(list[str], customer.arguments["receipts"]):
        _read(customer, receipt)
