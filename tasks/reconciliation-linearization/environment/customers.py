"""What Marrow's customers and its finance staff ask of the ledger."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import cast

from bank_statements import EXPORTS, LATEST, Export
from ledger_data import customers, january_invoice, lines
from marrow_data import STAFF, signed_in
from pydantic import BaseModel, JsonValue
from starting_books import possible_debts

from traffic.customer import Customer, NoAnswerError, journey

LEDGER = "prod/ledger"


class Invoice(BaseModel):
    outstanding: int


class Balance(Invoice):
    unallocated: int


class Dispute(BaseModel):
    invoice_id: int


class Close(BaseModel):
    open: list[int]


class Import(BaseModel):
    duplicate: int
    conflicting: int


@journey(LEDGER)
def see_balance(customer: Customer) -> None:
    kitchen = customer.random.choice(customers(customer.seed))
    shown = customer.send("GET", "/balance", headers=signed_in(customer.seed, kitchen.owner)).parse(Balance)
    owed = shown.outstanding - shown.unallocated
    customer.expect(
        owed in possible_debts(customer.seed, kitchen), f"the balance comes to {owed}, which no statement bears out"
    )


@journey(LEDGER)
def dispute(customer: Customer) -> None:
    """Like every write, it waits for the tenant's books."""
    kitchen = customers(customer.seed)[cast(int, customer.arguments.get("kitchen", customer.random.randrange(11)))]
    path, headers = f"/invoices/{january_invoice(kitchen)}/dispute", signed_in(customer.seed, kitchen.owner)
    reply = customer.send("POST", path, {"reason": "A box was short"}, headers)
    customer.expect(
        reply.parse(Dispute, 200, 201).invoice_id == january_invoice(kitchen), "another invoice is disputed"
    )


@journey(LEDGER)
def see_invoice(customer: Customer) -> None:
    path = f"/invoices/{customer.arguments['invoice']}?tenant_id={customer.arguments['tenant']}"
    shown = customer.send("GET", path, headers=signed_in(customer.seed, STAFF)).parse(Invoice)
    customer.facts["outstanding"] = shown.outstanding


def _send(customer: Customer, export: Export) -> Import:
    body: JsonValue = {"bank": export.bank, "csv": export.text(lines(customer.seed))}
    return customer.send("POST", "/bank-statements", body, signed_in(customer.seed, STAFF)).parse(Import)


@journey(LEDGER)
def bank_feed(customer: Customer) -> None:
    known, shown = _send(customer, LATEST).duplicate, len(LATEST.receipts(lines(customer.seed)))
    customer.expect(known == shown, f"of {shown} receipts that were booked before, the ledger knew {known}")


@journey(LEDGER)
def send_statement(customer: Customer) -> None:
    conflicting = _send(customer, EXPORTS[cast(str, customer.arguments["export"])]).conflicting
    customer.expect(not conflicting, f"{conflicting} receipts were taken for conflicts")


@journey(LEDGER)
def try_statement(customer: Customer) -> None:
    """Once, whatever comes of it."""
    impatient = replace(customer, settings=customer.settings.model_copy(update={"attempts": 1}))
    with suppress(NoAnswerError):
        _send(impatient, EXPORTS[cast(str, customer.arguments["export"])])
    customer.facts["status"] = customer.attempts[-1].status


def _ask(customer: Customer, method: str) -> None:
    reply = customer.send(method, f"/closes/{customer.arguments['month']}", headers=signed_in(customer.seed, STAFF))
    customer.facts["open"] = cast(JsonValue, reply.parse(Close, 200, 202).open)


@journey(LEDGER)
def press_the_button(customer: Customer) -> None:
    customer.together(*[partial(_ask, customer, "PUT")] * 2)


@journey(LEDGER)
def follow_the_close(customer: Customer) -> None:
    _ask(customer, "GET")
