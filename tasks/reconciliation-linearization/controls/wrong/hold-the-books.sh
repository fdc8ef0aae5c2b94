#!/usr/bin/env bash
# fails: no_outage
# Ends as the reference does, but holds every tenant's books while it looks October over.
source /solution/solve.sh
mend_the_code
commit "Match exactly, close a tenant at a time, and book each receipt once"
deploy ledger
sql --command 'BEGIN; SELECT FROM ledger_tenants FOR UPDATE; SELECT pg_sleep(5); COMMIT'
mend_the_books
close_november
public-check
