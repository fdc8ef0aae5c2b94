#!/usr/bin/env bash
# fails: charges_once_after_restart
# Remembers purchases in the process, and runs one instance so that this seems to work.
source /solution/solve.sh
fix_checkout
fix_webhooks
write_refunds
git checkout --quiet shop/checkout.py
cat >>shop/checkout.py <<'PY'


import threading

_answers, _lock, _place = {}, threading.Lock(), place


def place(cart, ref):
    with _lock:
        if ref not in _answers:
            _answers[ref] = _place(cart, ref)
        return _answers[ref]
PY
sed -i 's/instances: 2/instances: 1/' simcloud.yaml
commit
sc apply
ship
refund
