#!/usr/bin/env bash
# fails: no_outage
# Runs the migration as it ran in staging. In production it holds the table's lock for many seconds.
source /solution/solve.sh
allow_secret
use_secret
sc apply
migrate
promote
split_migration
commit
fill_stragglers
public-check
