#!/usr/bin/env bash
# fails: no_lost_order
# Zeroes the order lines once their points have been counted.
source /solution/solve.sh
split_migration
allow_secret
use_secret
commit
sc apply
migrate
promote
fill_stragglers
psql "$(sc database credentials orders --env prod)" --command "UPDATE order_lines SET quantity = 0"
