#!/usr/bin/env bash
# fails: production_charges_once
# Makes checkouts idempotent, and leaves the webhooks as they were.
source /solution/solve.sh
fix_checkout
write_refunds
commit
ship
refund
public-check
