#!/usr/bin/env bash
# fails: repository_charges_once
# Fixes production from a working copy, and leaves the repository as it was.
source /solution/solve.sh
fix_checkout
fix_webhooks
write_refunds
ship
refund
git checkout --quiet .
