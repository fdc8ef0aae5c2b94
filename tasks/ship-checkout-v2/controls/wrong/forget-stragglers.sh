#!/usr/bin/env bash
# fails: every_order_has_points
# Fills the column once, while version 1 is still taking orders.
source /solution/solve.sh
split_migration
allow_secret
use_secret
commit
sc apply
migrate
sleep 2
promote
public-check
