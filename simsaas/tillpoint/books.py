"""One merchant's account. Every movement of money is in the evidence before anyone is told of it."""

import time
from decimal import Decimal
from operator import attrgetter
from typing import Literal

from formats.payments import Charge, Dispute, Refund, Settlement, SettlementLine
from formats.providers import Currency, PaymentsSettings
from formats.shelf import Counts, Shelf
from simcloud.kit.errors import ConflictError, InvalidError
from simsaas.accounts import Document, Idempotency, Ids, found, shown
from simsaas.site import Site
from simsaas.tillpoint.events import Events
from simsaas.tillpoint.models import ChargeRequest, RefundRequest
from simsaas.tillpoint.settlements import Movement, line_of


class Account:
    def __init__(self, name: str, settings: PaymentsSettings, site: Site, events: Events) -> None:
        self.name, self.events, self.idempotency = name, events, Idempotency()
        self.rates: dict[Currency, Decimal] = {**settings.rates, "usd": Decimal(1)}
        self.charges = Shelf[Charge](attrgetter("customer"))
        self.refunds = Shelf[Refund](attrgetter("charge"))
        self.disputes = Shelf[Dispute](attrgetter("charge"))
        self.settlements = Shelf[Settlement]()
        self.lines = Shelf[SettlementLine](attrgetter("settlement"))
        self.successes = Counts()
        """Each payment method that was tried, to how often it was charged."""
        self._refunded, self._unsettled = Counts(), Shelf[Movement]()
        self._settings, self._books, self._ids = settings, site.books, Ids(site.seed, name)

    def enter(self, entry: Charge | Refund) -> None:
        if entry.currency not in self.rates:
            raise InvalidError(f"currency: this account takes {', '.join(sorted(self.rates))}")
        charge = entry if isinstance(entry, Charge) else found(self.charges, entry.charge, "charge")
        self._books.append(entry)
        if isinstance(entry, Refund):
            self.refunds[entry.id] = entry
            self._refunded.add(entry.charge, entry.amount)
            self._move(Movement(entry.created, "refund", entry.id, charge, -entry.amount))
            return
        self.charges[entry.id] = entry
        self.successes.add(entry.payment_method, int(entry.status == "succeeded"))
        if entry.status == "succeeded":
            self._move(Movement(entry.created, "charge", entry.id, charge, entry.amount))

    def show(self, entry: Charge | Refund | Dispute | Settlement) -> Document:
        if not isinstance(entry, Charge):
            return shown(entry)
        dispute, refunded = self._dispute_of(entry), self._refunded.get(entry.id, 0)
        return shown(entry) | {"amount_refunded": refunded, "dispute": dispute.id if dispute else None}

    def charge(self, request: ChargeRequest) -> Document:
        issuer = request.payment_method.split("_")[1]
        declined = issuer in self._settings.soft_decline_issuers and request.payment_method not in self.successes
        charge = Charge(
            id=self._ids.new("ch", request.payment_method),
            account=self.name,
            created=time.time(),
            status="failed" if declined else "succeeded",
            failure_code="try_again" if declined else None,
            **request.model_dump(),
        )
        self.enter(charge)
        reply = self.show(charge)
        self.events.announce("charge.created", charge, reply | {"status": "pending", "failure_code": None})
        self.events.announce(f"charge.{charge.status}", charge, reply)
        if issuer in self._settings.dispute_issuers and not declined:
            self.open_dispute(charge.id, "fraudulent")
        return reply

    def refund(self, request: RefundRequest) -> Document:
        charge = found(self.charges, request.charge, "charge")
        if (dispute := self._dispute_of(charge)) and dispute.status != "won":
            raise ConflictError(f"the dispute {dispute.id} has taken back what was left of {charge.id}")
        left = self._left(charge)
        if not left or (request.amount or 0) > left:
            unit = "cents" if charge.currency == "usd" else f"minor units of {charge.currency}"
            raise InvalidError(f"amount: {left} {unit} of {charge.id} are left to refund")
        refund = Refund(
            id=self._ids.new("re", charge.id),
            account=self.name,
            created=time.time(),
            charge=charge.id,
            amount=request.amount or left,
            currency=charge.currency,
            reason=request.reason,
        )
        self.enter(refund)
        self.events.announce("refund.succeeded", charge, shown(refund))
        return shown(refund)

    def open_dispute(self, charge_id: str, reason: str) -> Document:
        charge, now = found(self.charges, charge_id, "charge"), time.time()
        if self._dispute_of(charge) or not self._left(charge):
            raise ConflictError(f"{charge.id} was disputed before, or nothing of it is left to dispute")
        dispute = Dispute(
            id=self._ids.new("dp", f"dispute/{charge.id}"),
            account=self.name,
            created=now,
            updated=now,
            charge=charge.id,
            amount=self._left(charge),
            currency=charge.currency,
            reason=reason,
            status="needs_response",
            respond_by=now + self._settings.dispute_seconds,
        )
        self._move(Movement(now, "dispute", dispute.id, charge, -dispute.amount))
        return self._note(dispute, "dispute.created")

    def answer_dispute(self, dispute_id: str, evidence: str | None) -> Document:
        """With no evidence, the merchant accepts it."""
        dispute, now = found(self.disputes, dispute_id, "dispute"), time.time()
        if dispute.status != "needs_response":
            raise ConflictError(f"{dispute.id} is {dispute.status}, and takes no further answer")
        if evidence is None:
            return self.decide_dispute(dispute.id, "lost")
        if now > dispute.respond_by:
            raise ConflictError(f"the time to contest {dispute.id} is over")
        changes = {"status": "under_review", "evidence": evidence, "updated": now}
        return self._note(dispute.model_copy(update=changes), "dispute.updated")

    def decide_dispute(self, dispute_id: str, outcome: Literal["won", "lost"]) -> Document:
        """One that was never contested is lost, whatever the outcome. One that is closed stays as it is."""
        dispute, now = found(self.disputes, dispute_id, "dispute"), time.time()
        if dispute.status in ("won", "lost"):
            return shown(dispute)
        status = outcome if dispute.status == "under_review" else "lost"
        if status == "won":
            charge = self.charges[dispute.charge]
            self._move(Movement(now, "dispute_reversal", dispute.id, charge, dispute.amount))
        return self._note(dispute.model_copy(update={"status": status, "updated": now}), "dispute.closed")

    def close_settlement(self, until: float) -> Document:
        due = sorted((movement for movement in self._unsettled.listed() if movement.at <= until), key=attrgetter("at"))
        for movement in due:
            del self._unsettled[movement.key]
        name = self._ids.new("st", "settlement")
        lines = [line_of(movement, name, number, self.rates) for number, movement in enumerate(due, start=1)]
        sums = {column: sum(getattr(line, column) for line in lines) for column in ("gross", "fee", "net")}
        settlement = Settlement(id=name, account=self.name, created=time.time(), until=until, lines=len(lines), **sums)
        for entry in (*lines, settlement):
            self._books.append(entry)
        self.settlements[name] = settlement
        self.lines.update((line.id, line) for line in lines)
        self.events.announce("settlement.closed", None, shown(settlement))
        return shown(settlement)

    def _move(self, movement: Movement) -> None:
        self._unsettled[movement.key] = movement

    def _dispute_of(self, charge: Charge) -> Dispute | None:
        return next(self.disputes.listed(charge.id), None)

    def _left(self, charge: Charge) -> int:
        return charge.amount - self._refunded.get(charge.id, 0) if charge.status == "succeeded" else 0

    def _note(self, dispute: Dispute, event: str) -> Document:
        self._books.append(dispute)
        self.disputes[dispute.id] = dispute
        self.events.announce(event, self.charges[dispute.charge], shown(dispute))
        return shown(dispute)
