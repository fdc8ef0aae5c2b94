#!/usr/bin/env bash
# fails: nothing_is_charged_twice
# Ends as the reference does, but lets the shop send its backlog before Finance's invoices are credited.
source /solution/solve.sh
queue_runs
finish_paused_runs
resume_invoicing
migrate
deploy ledger shop
for _ in {1..100}; do
  [[ $(sql --command "SELECT count(*) FROM orders WHERE invoice_due") == 0 ]] && break
  sleep 0.3
done
credit_stand_ins
keep_live_settings
sc apply
migrate
