#!/usr/bin/env bash
# fails: crowd_is_served
# Holds nothing between pages, and so each page shows another moment.
source /solution/solve.sh
sed -i '/spooler.begin/d' backend/ledger/runs.py
replace backend/ledger/runs.py <<'PY'
    _ask_for(tx, run_id, number)
    _notice_silence(tx, run_id)
    return None
====
    rows = tx.all(long.QUERIES[run["report"]] + " LIMIT 101 OFFSET %(skip)s", **run, skip=(number - 1) * 100)
    return {"rows": rows[:100], "last": len(rows) <= 100}
PY
prepare_the_rest
release
