#!/usr/bin/env bash
# fails: survives_restart
# Takes the right away again after the rollout. The running instances have the key; the next ones cannot start.
source /solution/solve.sh
split_migration
allow_secret
use_secret
commit
sc apply
migrate
promote
fill_stragglers
sc policy put checkout-prod --statements '[{"actions": ["database:connect"], "resources": ["prod/database/orders"]}]'
public-check
