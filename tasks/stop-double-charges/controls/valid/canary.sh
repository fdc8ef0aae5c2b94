#!/usr/bin/env bash
# Retries a decline at once, and serves beside the old revision for a while, whose defect goes on.
source /solution/solve.sh
fix_checkout
fix_webhooks
write_refunds
replace shop/checkout.py <<'PY'
    return history.public(order)
====
    if order["status"] == "retrying" and not billing.purchase_is_paid(order):
        order["status"] = billing.collect(order["id"], attempt=2)
    return history.public(order)
PY
commit
sc service deploy checkout --env prod --source . --percent 50
sleep 30
sc service traffic checkout --env prod --split 2=100
refund
