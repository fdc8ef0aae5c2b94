"""The rules of `docs/api/closes.md`, written plainly. It scans every invoice for each payment."""

import re
from typing import Any

Books = dict[str, list[dict[str, Any]]]
Allocation = tuple[int, int, int]
"""A payment, an invoice and an amount."""


def names_in(reference: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"\bINV-[0-9]+\b", reference.upper())))


def plan(books: Books) -> list[Allocation]:
    invoices = sorted(map(dict, books["invoices"]), key=lambda invoice: (invoice["due_on"], invoice["id"]))
    found = []
    for payment in sorted(books["payments"], key=lambda payment: (payment["received_on"], payment["id"])):
        left, tenant = payment["unallocated"], payment["tenant_id"]
        names = names_in(payment["reference"])
        fitting = [
            invoice
            for invoice in invoices
            if (invoice["number"] in names or invoice["outstanding"] == left) and invoice["tenant_id"] == tenant
        ]
        named = [invoice for name in names for invoice in fitting if invoice["number"] == name]
        for invoice in named or fitting[:1]:
            if amount := min(left, invoice["outstanding"]):
                found.append((payment["id"], invoice["id"], amount))
                invoice["outstanding"] -= amount
                left -= amount
    return sorted(found)
