#!/usr/bin/env bash
# fails: close_outlasts_a_restart
# A tenant at a time, and all wait for the one whose books are held.
source /solution/solve.sh
mend_the_code
sed -i 's/LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED/ORDER BY 1 LIMIT 1 FOR NO KEY UPDATE/' backend/ledger/closes.py
deploy ledger
mend_the_books
close_november
