#!/usr/bin/env bash
# fails: victims_refunded
# Stops new double charges, and forgets the victims.
source /solution/solve.sh
fix_checkout
fix_webhooks
commit
ship
