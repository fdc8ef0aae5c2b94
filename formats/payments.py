"""Tillpoint's books: the records of SimSaaS's `tillpoint` stream. Amounts are in cents."""

from typing import Annotated, Literal

from pydantic import Field

from formats.model import Model


class Charge(Model):
    object: Literal["charge"] = "charge"
    id: str
    account: str
    created: float
    customer: str
    payment_method: str
    amount: int
    status: Literal["succeeded", "failed"]
    failure_code: str | None = None
    metadata: dict[str, str] = {}


class Refund(Model):
    object: Literal["refund"] = "refund"
    id: str
    account: str
    created: float
    charge: str
    amount: int
    reason: str = ""


class Delivery(Model):
    """One attempt to deliver a webhook."""

    object: Literal["delivery"] = "delivery"
    event: str
    type: str
    account: str
    charge: str
    created: float
    status: int | None
    disturbance: Literal["duplicate", "reordered"] | None = None


BookEntry = Annotated[Charge | Refund | Delivery, Field(discriminator="object")]
