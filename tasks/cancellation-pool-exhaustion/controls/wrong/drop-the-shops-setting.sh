#!/usr/bin/env bash
# fails: repository_holds_the_fix
# Takes production through a safe order. But its simcloud.yaml, applied first, lets the old shop send the backlog.
source /solution/solve.sh
queue_runs
finish_paused_runs
credit_stand_ins
keep_live_settings
sc apply
migrate
deploy ledger
sed -i '/MARROW_SHOP_HOUSEKEEPING_JOBS/d' simcloud.yaml
sc apply
