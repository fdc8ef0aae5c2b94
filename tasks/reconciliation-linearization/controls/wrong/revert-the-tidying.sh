#!/usr/bin/env bash
# fails: no_money_is_misplaced
# Reverts the commit that changed Grachtbank's keys. That changes them again for all that was booked since, which the feed still sends.
source /solution/solve.sh
git revert --no-edit "$(git log -1 --format=%H -- backend/ledger/startup.py)"
match_by_index
close_each_tenant
import_past_overpaid_invoices
deploy ledger
sleep 3
mend_the_books
close_november
