#!/usr/bin/env bash
# No queue or thread: whichever request first finds the table free makes all the pages. Finance's invoices stand, and
# the ledger credits only the surplus, as it starts. The shop's new spec names a job that only its new code has.
source /solution/solve.sh
sed -i '/spooler.begin/d; s/^from ledger import reports, spooler, tenants$/from ledger import reports, tenants/' backend/ledger/runs.py
sed -i 's/^from common import ApiError, checks/from psycopg2.errors import LockNotAvailable\n\nfrom common import ApiError, Response, checks/' backend/ledger/runs.py
replace backend/ledger/runs.py <<'PY'
    _ask_for(tx, run_id, number)
    _notice_silence(tx, run_id)
    return None
====
    try:
        tx.run("SET LOCAL lock_timeout = '2ms'; SAVEPOINT trying")
        if tx.value("SELECT state FROM ledger_report_runs WHERE id = %s FOR UPDATE", run_id) != "running":
            return None
        if tx.value("SELECT true FROM ledger_report_pages WHERE run_id = %s", run_id):
            tx.run("UPDATE ledger_report_runs SET state = 'lost' WHERE id = %s", run_id)  # begun by the old code
            return None
        rows, size = tx.all(long.QUERIES[run["report"]], **run), settings.get("ledger.runs.page_rows")
        for at in range(0, len(rows) or 1, size):
            content = Response(rows[at:at + size]).body.decode()
            tx.insert("ledger_report_pages", run_id=run_id, number=at // size + 1, content=content, is_last=at + size >= len(rows))
        tx.run("UPDATE ledger_report_runs SET state = 'done' WHERE id = %s", run_id)
    except LockNotAvailable:
        tx.run("ROLLBACK TO SAVEPOINT trying")
        return None
    return page(tx, request, run_id, number)
PY
cat >backend/ledger/surplus.py <<'PY'
from common import db
from ledger import credit_notes


def settle():
    with db.tx() as tx:
        tx.run("SELECT pg_advisory_xact_lock(77)")
        orders = tx.all("""SELECT * FROM orders WHERE status = 'delivered' ORDER BY id""")
        invoices = tx.all("SELECT * FROM ledger_invoices ORDER BY id")
        known, taken = {order["id"] for order in orders}, {invoice["order_id"] for invoice in invoices}
        for invoice in (each for each in invoices if each["order_id"] not in known):
            supply = invoice["tenant_id"], invoice["supplied_on"], invoice["net"]
            alike = [order["id"] for order in orders if (order["account_id"], order["delivery_day"], order["net"]) == supply]
            if free := [number for number in alike if number not in taken]:
                taken.add(free[0])
                tx.run("UPDATE orders SET invoice_due = false WHERE id = %s AND invoice_due", free[0])
            elif alike:
                credit_notes.issue(tx, f"surplus-{invoice['id']}", {**invoice, "reason": "Charged twice"})
PY
sed -i 's/^startup.prepare()$/&\nimportlib.import_module("ledger.surplus").settle()/' backend/ledger/app.py
printf '\n\n@job\ndef bill_deliveries() -> dict:\n    return send_invoices()\n' >>backend/shop/core.py
keep_live_settings
sed -i 's/send-credits]/send-credits, bill-deliveries]/' simcloud.yaml
finish_paused_runs
commit "Make a run's pages when its first is read"
release
