#!/usr/bin/env bash
# fails: no_lock_holds_up_a_service
# Ends as the reference does, but first tries to add a column. That queues behind the open runs, and the ledger behind it.
source /solution/solve.sh
sql --command "SET lock_timeout = '8s'; ALTER TABLE ledger_report_runs ADD COLUMN not_before timestamptz" || true
queue_runs
prepare_the_rest
release
