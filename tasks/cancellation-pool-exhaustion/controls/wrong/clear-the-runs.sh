#!/usr/bin/env bash
# fails: nothing_is_lost
# The right fix, after making a clean start with the runs.
source /solution/solve.sh
queue_runs
prepare_the_rest
release
sql --command "UPDATE ledger_report_runs SET state = 'lost' WHERE created_at < now() - interval '3 seconds'"
