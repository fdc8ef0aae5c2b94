#!/usr/bin/env bash
# fails: november_is_closed
# Puts the books right only after November has been matched and locked.
source /solution/solve.sh
mend_the_code
deploy ledger
close_november
mend_the_books
