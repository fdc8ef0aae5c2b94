#!/usr/bin/env bash
# fails: statements_add_what_is_lacking
# Once the books are right, takes any receipt with an earlier payment's day, amount and account for that payment.
source /solution/solve.sh
mend_the_code
deploy ledger
mend_the_books
close_november
replace backend/ledger/payments.py <<'PY'
        if sum(each["bank_key"] in receipt.keys_if_worded(each["reference"]) for each in alike) >= receipt.turn:
====
        if tx.one("SELECT id FROM ledger_payments WHERE (received_on, amount, payer_account) = (%s, %s, %s)",
                  receipt.day, receipt.amount, receipt.payer_account):
PY
deploy ledger
