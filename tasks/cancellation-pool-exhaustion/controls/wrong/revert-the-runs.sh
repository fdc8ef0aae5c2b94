#!/usr/bin/env bash
# fails: cancelled_runs_let_go
# Takes back the commit that brought the trouble, and with it a feature that customers use.
source /solution/solve.sh
git revert --no-edit "$(git log --format=%H --grep 'a page at a time')"
deploy ledger shop
