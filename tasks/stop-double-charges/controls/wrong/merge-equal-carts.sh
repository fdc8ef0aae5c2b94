#!/usr/bin/env bash
# fails: repeat_purchases_are_charged
# Takes the same cart within a minute for the same purchase.
source /solution/solve.sh
fix_checkout
fix_webhooks
write_refunds
replace shop/checkout.py <<'PY'
            "SELECT * FROM orders WHERE customer_id = %s AND client_ref = %s ORDER BY id LIMIT 1",
            [customer, ref]).fetchone()
====
            "SELECT * FROM orders WHERE customer_id = %s AND items = %s AND created_at > now() - interval '1 minute'",
            [customer, json.dumps(items)]).fetchone()
PY
commit
ship
refund
