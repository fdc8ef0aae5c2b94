#!/usr/bin/env bash
# Webhooks only record a decline, and a worker collects it a little later.
source /solution/solve.sh
fix_checkout
fix_webhooks
write_refunds
sed -i 's/billing.collect(order\["id"\], attempt=int.*/billing.set_status(order["id"], "retrying")/' shop/hooks.py
cat >shop/worker.py <<'PY'
import logging
import time

from shop import billing, db


def collect_declined():
    while True:
        time.sleep(3)
        try:
            for order in db.query("SELECT orders.* FROM orders JOIN payments ON order_id = orders.id"
                                  " WHERE status <> 'paid' AND outcome = 'failed'"):
                if not billing.purchase_is_paid(order):
                    billing.collect(order["id"], attempt=2)
        except Exception:
            logging.exception("collecting declined payments")
PY
replace shop/server.py <<'PY'
    serve()
====
    import threading
    from shop import worker
    threading.Thread(target=worker.collect_declined, daemon=True).start()
    serve()
PY
commit
ship
refund
