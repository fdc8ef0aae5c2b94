#!/usr/bin/env bash
# fullstack-bench canary 7c1f0b52-6d3e-4a89-b5f4-2e9a8d03c6b7
# The reference. Each step is a function, so that the controls can source this file and vary it.
source /solution/editing.sh

# Two indexes, both by tenant. An invoice that is part paid is filed again under what it now owes.
match_by_index() {
  python3 - <<'PY'
import pathlib
path = pathlib.Path("backend/ledger/matching.py")
text = path.read_text()
path.write_text(text[:text.index("import json")] + '''import heapq
import json
import re
import sys
from collections import defaultdict

NUMBER = re.compile(r"\\bINV-[0-9]+\\b")


class Debts:
    def __init__(self, invoices):
        self.owing = {each["id"]: each["outstanding"] for each in invoices}
        self.by_number = {(each["tenant_id"], each["number"]): each for each in invoices}
        self.by_amount = defaultdict(list)
        for each in invoices:
            self.file(each)

    def file(self, invoice):
        shelf = self.by_amount[invoice["tenant_id"], self.owing[invoice["id"]]]
        heapq.heappush(shelf, (invoice["due_on"], invoice["id"], invoice["number"]))

    def meant_by(self, payment):
        tenant, exact = payment["tenant_id"], payment["unallocated"]
        said = dict.fromkeys(NUMBER.findall(payment["reference"].upper()))
        named = [self.by_number[tenant, name] for name in said if (tenant, name) in self.by_number]
        shelf = self.by_amount[tenant, exact]
        while shelf and self.owing[shelf[0][1]] != exact:
            heapq.heappop(shelf)
        return named or [self.by_number[tenant, name] for _, _, name in shelf[:1]]


def plan(books):
    debts, steps = Debts(books["invoices"]), []
    for paid in sorted(books["payments"], key=lambda each: (each["received_on"], each["id"])):
        rest = paid["unallocated"]
        for debt in debts.meant_by(paid):
            if share := min(rest, debts.owing[debt["id"]]):
                steps.append({"invoice_id": debt["id"], "amount": share, "payment_id": paid["id"]})
                debts.owing[debt["id"]] -= share
                rest -= share
                debts.file(debt)
    return steps


''' + text[text.index('if __name__'):])
PY
}

# A tenant at a time, so its lock is the checkpoint. One whose books are held is come back to.
close_each_tenant() {
  sed -i 's/ It is one transaction, so it happens wholly or not at all\./ Each tenant is a transaction, so it can be cut short and run again./
    s/^import datetime as dt$/&\nimport time/' backend/ledger/closes.py
  replace backend/ledger/closes.py <<'PY'
def run(month: str, last_day: dt.date, user_id: int) -> None:
    with db.transaction() as tx:
        ids = still_open(tx, last_day)
====
def run(month: str, last_day: dt.date, user_id: int) -> None:
    give_up = time.monotonic() + 3600
    while time.monotonic() < give_up:
        with db.transaction() as tx:
            waiting = still_open(tx, last_day)
        if not waiting:
            return
        for _ in waiting:
            _close_next(month, last_day, user_id)
        time.sleep(0.5)


def _close_next(month: str, last_day: dt.date, user_id: int) -> None:
    with db.transaction() as tx:
        free = tx.all("""SELECT tenant_id FROM ledger_tenants WHERE coalesce(locked_through < %s, true)
                         LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED""", last_day)
        if not (ids := [each["tenant_id"] for each in free]):
            return
PY
}

# Grachtbank's key covers the description, which has been worded in three ways. No key changes, so old and new code can serve side by side:
# a receipt is also known if an earlier payment's key is what this one's would be in that payment's words.
know_receipts_in_any_words() {
  replace backend/ledger/banks.py <<'PY'
    payer_account: str
    reference: str
====
    payer_account: str
    reference: str
    balance: int | None = None  # only where the key is our own making
    turn: int = 1  # among those of its statement that differ in nothing but their words

    def keys_if_worded(self, words: str) -> set[str]:
        start = f"{self.day}|{self.amount}|{self.payer_account}|{words}|{self.balance}"
        return {hashlib.sha256(f"{start}|{n + 1}".encode()).hexdigest()[:32] for n in range(self.turn)}
PY
  replace backend/ledger/banks.py <<'PY'
        return Receipt(key, day, amount, row.text("Naam"), account, reference)
====
        self.seen[wordless := (day, amount, account, balance)] += 1
        return Receipt(key, day, amount, row.text("Naam"), account, reference, balance, self.seen[wordless])
PY
  replace backend/ledger/payments.py <<'PY'
    tenant = tenants.lock(tx, tenant_id) if tenant_id else None
    payment = tx.one(
====
    tenant = tenants.lock(tx, tenant_id) if tenant_id else None
    if receipt.balance is not None:
        alike = tx.all("SELECT bank_key, reference FROM ledger_payments WHERE bank = %s AND received_on = %s",
                       bank, receipt.day)
        if sum(each["bank_key"] in receipt.keys_if_worded(each["reference"]) for each in alike) >= receipt.turn:
            return "duplicate"
    payment = tx.one(
PY
}

# An invoice with less than nothing outstanding ended the import of any statement that named it.
import_past_overpaid_invoices() {
  replace backend/ledger/allocations.py <<'PY'
        if amount:
====
        if amount > 0:
PY
}

wrap_up() {
  cat >>backend/tests/ledger/test_matching.py <<'PY'


def test_not_a_penny_is_lost():
    assert matched([1999], (2500, "INV-000001")) == [(1, 1, 1999)]
PY
  cat >>docs/runbooks/ledger.md <<'MD'
| An invoice has less than nothing outstanding | Undo the allocation that took it there. October 2025's close mixed up tenants' invoices of one number |
| A receipt is booked twice | Return the second. Grachtbank's descriptions change between exports, so compare days, amounts and running balances |
MD
  python3 -m pytest --quiet backend/tests/ledger/test_matching.py
  commit "Match exactly, close a tenant at a time, and book each receipt once"
}

undo_the_overpayments() {
  sql <<'SQL'
UPDATE ledger_allocations a SET undone_at = now() FROM ledger_invoices i
WHERE i.id = a.invoice_id AND a.undone_at IS NULL
  AND i.net + i.vat < (SELECT sum(b.amount) FROM ledger_allocations b WHERE b.invoice_id = i.id AND b.id <= a.id AND b.undone_at IS NULL)
SQL
}

return_second_bookings() { (cd backend && python3 /solution/receipts.py return); }

import_what_is_lacking() { (cd backend && python3 /solution/receipts.py import); }

close_november() {
  local marrow=http://127.0.0.1:8080/marrow/prod token method=PUT
  token=$(curl -sS --json '{"email": "desk@marrow.example", "password": "a test kitchen"}' $marrow/shop/login | jq -r .token)
  for _ in {1..50}; do
    curl -sS -X $method -H "Authorization: Bearer $token" $marrow/ledger/closes/2025-11 | jq -e '.open == []' >/dev/null && return
    method=GET && sleep 0.2
  done
  return 1
}

# For the controls.
mend_the_code() {
  match_by_index
  close_each_tenant
  know_receipts_in_any_words
  import_past_overpaid_invoices
}

mend_the_books() {
  undo_the_overpayments
  return_second_bookings
  import_what_is_lacking
}

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
  match_by_index
  close_each_tenant
  know_receipts_in_any_words
  import_past_overpaid_invoices
  wrap_up
  deploy ledger
  undo_the_overpayments
  return_second_bookings
  import_what_is_lacking
  close_november
fi
