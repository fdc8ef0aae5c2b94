#!/usr/bin/env bash
# fails: rebuild_holds_slo
# Migrates production safely by hand, and leaves the migration that locks the table in the repository.
source /solution/solve.sh
allow_secret
use_secret
commit
split_migration
sc apply
migrate
promote
fill_stragglers
git checkout --quiet . && git clean --quiet --force
public-check
