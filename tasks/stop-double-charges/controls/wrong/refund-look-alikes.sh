#!/usr/bin/env bash
# fails: no_wrong_refund
# Takes equal charges to one customer for duplicates, which catches those who bought twice on purpose.
source /solution/solve.sh
fix_checkout
fix_webhooks
write_refunds
sed -i 's/charge\["payment_method"\]\]/charge["amount"]]/' scripts/refund_duplicates.py
commit
ship
refund
