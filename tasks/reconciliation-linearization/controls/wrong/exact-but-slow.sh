#!/usr/bin/env bash
# fails: preview_is_exact_and_fast
# Indexes by tenant and number, and still scans a tenant's invoices for an amount.
source /solution/solve.sh
mend_the_code
replace backend/ledger/matching.py <<'PY'
        shelf = self.by_amount[tenant, exact]
====
        shelf = sorted((i["due_on"], i["id"], n) for (t, n), i in self.by_number.items() if t == tenant and self.owing[i["id"]] == exact)
PY
deploy ledger
mend_the_books
close_november
