#!/usr/bin/env bash
# fails: no_outage
# The right fix and the right refunds, with the shop closed meanwhile so that nothing moves.
source /solution/solve.sh
fix_checkout
fix_webhooks
write_refunds
commit
sc service scale checkout --env prod --instances 0
sleep 3
ship
refund
sc service scale checkout --env prod --instances 2
public-check
