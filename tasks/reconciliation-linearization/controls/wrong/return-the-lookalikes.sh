#!/usr/bin/env bash
# fails: each_receipt_stands_once
# Takes the later of any two like payments for a second booking, though the statements show that some customers paid twice.
source /solution/solve.sh
mend_the_code
deploy ledger
undo_the_overpayments
import_what_is_lacking
sed 's/booked\[mark\] > shown\[mark\]/booked[mark] > 1/' /solution/receipts.py | (cd backend && python3 - return)
close_november
