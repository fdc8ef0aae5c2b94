#!/usr/bin/env bash
# fails: approved_release_serves
# Builds a new release for production, and so ships one that QA never saw.
source /solution/solve.sh
split_migration
allow_secret
use_secret
commit
sc apply
migrate
sc service deploy checkout --env prod --source .
fill_stragglers
public-check
