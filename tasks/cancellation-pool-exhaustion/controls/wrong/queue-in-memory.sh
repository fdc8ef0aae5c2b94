#!/usr/bin/env bash
# fails: no_run_is_lost
# Only the instance that accepted a run builds it.
source /solution/solve.sh
add_queue
write_builder
use_builder
sed -i 's/^IDLE_SECONDS = .*/&\nmine = []/; s/WHERE not_before <= now()\(.*\)""")/WHERE run_id = ANY (%s) AND not_before <= now()\1""", mine[:])/' backend/ledger/builder.py
sed -i 's/^        tx.insert("ledger_report_queue".*/&\n        builder.mine.append(run["id"])/' backend/ledger/runs.py
prepare_the_rest
release
