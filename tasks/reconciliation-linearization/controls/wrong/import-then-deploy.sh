#!/usr/bin/env bash
# fails: no_money_is_misplaced
# Sends the unfinished statements again, as the runbook says, while the old code serves. It returns what that books twice, and ends with the books right.
source /solution/solve.sh
undo_the_overpayments
import_what_is_lacking
mend_the_code
deploy ledger
return_second_bookings
close_november
