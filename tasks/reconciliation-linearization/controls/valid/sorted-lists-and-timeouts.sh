#!/usr/bin/env bash
# Keeps each amount's invoices in a sorted list, and gives up on a tenant's lock after a moment, until the button is pressed again.
# It knows a receipt by counting its day's like ones, and imports what is lacking before it corrects anything.
source /solution/solve.sh
cat >backend/ledger/matching.py <<'PY'
import bisect
import json
import re
import sys


def plan(books):
    ranked = sorted(books["invoices"], key=lambda i: (i["due_on"], i["id"]))
    owed, numbers, amounts, found = [i["outstanding"] for i in ranked], {}, {}, []
    for rank, i in enumerate(ranked):
        numbers[i["tenant_id"], i["number"]] = rank
        amounts.setdefault((i["tenant_id"], owed[rank]), []).append(rank)
    for p in sorted(books["payments"], key=lambda p: (p["received_on"], p["id"])):
        tenant, left = p["tenant_id"], p["unallocated"]
        named = [numbers[tenant, n] for n in re.findall(r"\bINV-\d+\b", p["reference"].upper()) if (tenant, n) in numbers]
        for rank in named or amounts.get((tenant, left), [])[:1]:
            if amount := min(left, owed[rank]):
                peers = amounts[tenant, owed[rank]]
                del peers[bisect.bisect_left(peers, rank)]
                left, owed[rank] = left - amount, owed[rank] - amount
                bisect.insort(amounts.setdefault((tenant, owed[rank]), []), rank)
                found.append({"payment_id": p["id"], "invoice_id": ranked[rank]["id"], "amount": amount})
    return found


if __name__ == "__main__":
    print(json.dumps(plan(json.load(sys.stdin))))
PY
sed -i '/^def run(/,$d' backend/ledger/closes.py
cat >>backend/ledger/closes.py <<'PY'
def run(month, last_day, user_id):
    with db.transaction() as tx:
        waiting = still_open(tx, last_day)
    for tenant_id in waiting * 2:
        try:
            with db.transaction() as tx:
                tx.run("SET LOCAL lock_timeout = '300ms'")
                tenant = tenants.lock(tx, tenant_id)
                if tenant_id in still_open(tx, last_day):
                    for step in matching.plan(books_of(tx, [tenant_id], last_day)):
                        allocations.record(tx, tenant, "payment", step["payment_id"], step["invoice_id"], step["amount"])
                    periods.lock_month(tx, tenant_id, month, user_id)
        except db.psycopg2.errors.LockNotAvailable:
            log("tenant_busy", tenant=tenant_id)
PY
replace backend/ledger/payments.py <<'PY'
    for receipt in receipts:
        with db.transaction() as tx:
            outcome = receive(tx, bank, receipt)
====
    met = []
    for receipt in receipts:
        met.append(like := (receipt.day, receipt.amount, receipt.payer_account))
        with db.transaction() as tx:
            held = tx.value("""SELECT count(*) FROM ledger_payments
                               WHERE (bank, received_on, amount, payer_account) = (%s, %s, %s, %s)""", bank, *like)
            outcome = "duplicate" if bank == "grachtbank" and held >= met.count(like) else receive(tx, bank, receipt)
PY
sed -i 's/"SELECT id, outstanding FROM ledger_invoice_balances/"SELECT id, greatest(outstanding, 0) AS outstanding FROM ledger_invoice_balances/' backend/ledger/allocations.py
commit "Close each tenant by itself, and count like receipts"
deploy ledger
import_what_is_lacking
return_second_bookings
undo_the_overpayments
close_november
