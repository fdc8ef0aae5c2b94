#!/usr/bin/env bash
# fails: balances_outlast_a_kill
# Keeps two closes from running at once by running one instance.
source /solution/solve.sh
mend_the_code
deploy ledger
sc service scale ledger --env prod --instances 1
mend_the_books
close_november
