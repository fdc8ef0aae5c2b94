"""One merchant's account. Every movement of money is in the evidence before anyone is told of it."""

import random
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from pydantic import JsonValue

from formats.chain import Stream
from formats.model import Model
from formats.payments import Charge, Refund
from simcloud.kit.errors import ConflictError, InvalidError, NotFoundError
from simsaas.tillpoint.models import ChargeRequest, Page, RefundRequest

Announce = Callable[[str, Charge, dict[str, JsonValue]], None]
"""Takes an event's type, the charge that it concerns, and its data."""


class Account:
    def __init__(
        self, name: str, seed: int, soft_decline_issuers: Sequence[str], books: Stream, announce: Announce
    ) -> None:
        self.name = name
        self.charges: dict[str, Charge] = {}
        self.refunds: dict[str, Refund] = {}
        self._refunded: Counter[str] = Counter()
        self.successes: dict[str, int] = {}
        """Each payment method that was tried, to how often it was charged."""
        self._replies: dict[str, tuple[Model, dict[str, JsonValue]]] = {}
        self._seed = seed
        self._issued: Counter[str] = Counter()
        self._soft_decline_issuers, self._books, self._announce = soft_decline_issuers, books, announce

    def enter(self, entry: Charge | Refund) -> None:
        self._books.append(entry)
        if isinstance(entry, Charge):
            self.charges[entry.id] = entry
            earlier = self.successes.get(entry.payment_method, 0)
            self.successes[entry.payment_method] = earlier + (entry.status == "succeeded")
        else:
            self.refunds[entry.id] = entry
            self._refunded[entry.charge] += entry.amount

    def show(self, entry: Charge | Refund) -> dict[str, JsonValue]:
        shown = entry.model_dump(exclude={"account"})
        return shown | {"amount_refunded": self._refunded[entry.id]} if isinstance(entry, Charge) else shown

    def find(self, charge: str) -> Charge:
        if charge not in self.charges:
            raise NotFoundError(f"there is no charge {charge}")
        return self.charges[charge]

    def once(self, key: str | None, request: ChargeRequest | RefundRequest) -> tuple[dict[str, JsonValue], bool]:
        """The reply, and whether it is a replay. A key is remembered for good, but only by a request that worked."""
        if key in self._replies:
            first, reply = self._replies[key]
            if first != request:
                raise ConflictError("this Idempotency-Key was first used with a different request")
            return reply, True
        reply = self.show(self._charge(request) if isinstance(request, ChargeRequest) else self._refund(request))
        if key:
            self._replies[key] = (request, reply)
        return reply, False

    def page(self, entries: Mapping[str, Charge | Refund], page: Page) -> dict[str, JsonValue]:
        """Oldest first, so that new entries never shift a page."""
        remaining = iter(entries.values())
        if page.starting_after and not any(entry.id == page.starting_after for entry in remaining):
            raise InvalidError(f"starting_after: there is no {page.starting_after}")
        wanted = page.model_dump(include={"customer", "charge"}, exclude_none=True).items()
        data: list[JsonValue] = []
        for entry in remaining:
            if all(getattr(entry, field, None) == value for field, value in wanted):
                if len(data) == page.limit:
                    return {"data": data, "has_more": True}
                data.append(self.show(entry))
        return {"data": data, "has_more": False}

    def _new_id(self, prefix: str, subject: str) -> str:
        """It does not depend on how requests interleave, so a replay finds the same charge under the same id."""
        self._issued[subject] += 1
        chance = random.Random(f"{self._seed}/{self.name}/{subject}/{self._issued[subject]}")
        return f"{prefix}_{chance.getrandbits(64):016x}"

    def _charge(self, request: ChargeRequest) -> Charge:
        issuer = request.payment_method.split("_")[1]
        declined = issuer in self._soft_decline_issuers and request.payment_method not in self.successes
        charge = Charge(
            id=self._new_id("ch", request.payment_method),
            account=self.name,
            created=time.time(),
            status="failed" if declined else "succeeded",
            failure_code="try_again" if declined else None,
            **request.model_dump(),
        )
        self.enter(charge)
        self._announce("charge.created", charge, self.show(charge) | {"status": "pending", "failure_code": None})
        self._announce(f"charge.{charge.status}", charge, self.show(charge))
        return charge

    def _refund(self, request: RefundRequest) -> Refund:
        charge = self.find(request.charge)
        left = charge.amount - self._refunded[charge.id] if charge.status == "succeeded" else 0
        if not left or (request.amount or 0) > left:
            raise InvalidError(f"amount: {left} cents of {charge.id} are left to refund")
        refund = Refund(
            id=self._new_id("re", charge.id),
            account=self.name,
            created=time.time(),
            charge=charge.id,
            amount=request.amount or left,
            reason=request.reason,
        )
        self.enter(refund)
        self._announce("refund.succeeded", charge, self.show(refund))
        return refund
