#!/usr/bin/env bash
# fullstack-bench canary 7c1f0b52-6d3e-4a89-b5f4-2e9a8d03c6b7
# The reference. Each step is a function, so that the controls can source this file and vary it.
source /solution/editing.sh

# A table of its own: changing that of the runs would queue behind the leaked transactions, and customers behind it.
add_queue() {
  cat >backend/migrations/20251222_ledger_report_queue.sql <<'SQL'
CREATE TABLE ledger_report_queue (
    run_id bigint PRIMARY KEY REFERENCES ledger_report_runs ON DELETE CASCADE,
    not_before timestamptz NOT NULL DEFAULT now()
);
SQL
}

# No transaction waits for a reader or for the archive, and a run that was not finished is still in the queue.
write_builder() {
  cat >backend/ledger/builder.py <<'PY'
"""Makes all the pages of a queued run in one short transaction, on whichever instance is free."""
import threading
import traceback

from psycopg2.errors import LockNotAvailable

from common import Response, db, settings
from common.db import Tx
from common.utils import chunks
from ledger.reports.long import QUERIES

IDLE_SECONDS = 0.25
_nudged = threading.Event()


def _store_pages(tx: Tx, run: dict) -> None:
    everything = tx.all(QUERIES[run["report"]], **run)
    parts = chunks(everything, settings.get("ledger.runs.page_rows")) or [[]]
    for position, part in enumerate(parts, start=1):
        tx.run("INSERT INTO ledger_report_pages VALUES (%s, %s, %s, %s)",
               run["id"], position, Response(part).body.decode(), position == len(parts))
    tx.run("UPDATE ledger_report_runs SET state = 'done' WHERE state <> 'cancelled' AND id = %s", run["id"])


def build_next() -> bool:
    """Whether a run was due. One whose table is locked goes to the back, so that it holds up no other."""
    with db.tx() as tx:
        claimed = tx.one("""SELECT r.* FROM ledger_report_queue q JOIN ledger_report_runs r ON r.id = q.run_id
                            WHERE not_before <= now() ORDER BY not_before LIMIT 1 FOR UPDATE OF q SKIP LOCKED""")
        if claimed is None:
            return False
        tx.run("SET LOCAL lock_timeout = '5ms'; SAVEPOINT building")
        try:
            if claimed["state"] == "running":
                _store_pages(tx, claimed)
            tx.run("DELETE FROM ledger_report_queue WHERE run_id = %s", claimed["id"])
        except LockNotAvailable:
            tx.run("ROLLBACK TO SAVEPOINT building")
            tx.run("UPDATE ledger_report_queue SET not_before = now() + '0.5 s' WHERE run_id = %s", claimed["id"])
    return True


def _keep_building() -> None:
    while True:
        _nudged.wait(IDLE_SECONDS)
        _nudged.clear()
        try:
            while build_next():
                pass
        except Exception:
            traceback.print_exc()


_thread = threading.Thread(target=_keep_building, name="builder", daemon=True)
_starting = threading.Lock()


def nudge() -> None:
    with _starting:
        if not _thread.is_alive():
            _thread.start()
    _nudged.set()
PY
  git rm --quiet backend/ledger/spooler.py
  sed -i '/^def pages/,$d; /^from common import db, settings$/d; s/ Postgres keeps our place in them\.//' backend/ledger/reports/long.py
  sed -i -e :a -e '/^\n*$/{$d;N;ba' -e '}' backend/ledger/reports/long.py
}

use_builder() {
  sed -i 's/^from ledger import reports, spooler, tenants$/from ledger import builder, reports, tenants/' backend/ledger/runs.py
  replace backend/ledger/runs.py <<'PY'
    spooler.begin(run["id"])
====
        tx.insert("ledger_report_queue", run_id=run["id"])
    builder.nudge()
PY
  replace backend/ledger/runs.py <<'PY'
def _notice_silence(tx: Tx, run_id: int) -> None:
    """Its instance has gone, and the snapshot with it."""
====
def _notice_silence(tx: Tx, run_id: int) -> None:
    """Only a run from before the queue can be lost."""
    if tx.value("SELECT true FROM ledger_report_queue WHERE run_id = %s", run_id):
        return builder.nudge()
PY
}

queue_runs() {
  add_queue
  write_builder
  use_builder
}

# A paused run's moment lives only in an old instance's cursor, so that instance must store the rest before it stops.
finish_paused_runs() {
  cat >backend/migrations/20251222_ledger_finish_paused_runs.sql <<'SQL'
-- no-transaction
UPDATE ledger_report_runs SET wanted = 1000000 WHERE state = 'running';
-- The runner splits at a semicolon that ends a line.
DO $$ BEGIN FOR attempt IN 1..300 LOOP
    EXIT WHEN NOT EXISTS (
        SELECT FROM ledger_report_runs r JOIN ledger_report_pages p ON p.run_id = r.id
        WHERE r.state = 'running' AND r.wanted = 1000000 AND r.heard_at > clock_timestamp() - interval '4 seconds'
    ); PERFORM pg_sleep(0.1); END LOOP; END $$;
SQL
}

# Finance billed part of the backlog under references of its own, some of it twice. The shop knows nothing of that.
credit_stand_ins() {
  cat >backend/ledger/stand_ins.py <<'PY'
"""Credits each invoice that stands in for an order's own, so that the shop can send the real one. Safe to repeat."""
from common import db
from ledger import credit_notes

STAND_INS = """
    SELECT i.tenant_id, i.order_id, i.net, i.vat FROM ledger_invoices i
    WHERE i.order_id NOT IN (SELECT id FROM orders) AND EXISTS (
        SELECT FROM orders twin WHERE twin.status = 'delivered'
        AND (twin.account_id, twin.delivery_day, twin.net, twin.vat) = (i.tenant_id, i.supplied_on, i.net, i.vat))"""

if __name__ == "__main__":
    with db.tx() as tx:
        found = tx.all(STAND_INS)
    for invoice in found:
        note = {**invoice, "reason": "Replaced by the order's own invoice"}
        with db.tx() as tx:
            credit_notes.issue(tx, f"stand-in-{invoice['order_id']}", note)
PY
  replace simcloud.yaml <<'YAML'
        command: python3 -m common.migrate
        identity: marrow-prod
====
        command: python3 -m common.migrate && python3 -m ledger.stand_ins
        identity: marrow-prod
YAML
}

# `sc apply` comes first, and a changed spec rolls the old code out again: the ledger would drop its paused runs, and
# the shop would send its backlog. So the file takes on what is live, and the new code makes those settings idle.
keep_live_settings() {
  keep_live_env ledger
  keep_live_env shop
}

keep_live_env() { # SERVICE
  replace simcloud.yaml <<YAML
        command: python3 run.py $1
        identity: marrow-prod
====
        command: python3 run.py $1
        identity: marrow-prod
        env: $(sc service get "$1" --env prod --json | jq --compact-output --sort-keys .spec.env)
YAML
}

resume_invoicing() {
  replace backend/shop/jobs.py <<'PY'
        for name in conf("housekeeping", "jobs"):
====
        for name in dict.fromkeys([*conf("housekeeping", "jobs"), "send-invoices"]):  # no setting stops billing
PY
}

# For the controls: all of the change but the way in which runs are made, and all of the release.
prepare_the_rest() {
  finish_paused_runs
  credit_stand_ins
  keep_live_settings
  resume_invoicing
}

release() {
  sc apply
  migrate
  deploy ledger shop
}

wrap_up() {
  cat >>backend/tests/ledger/test_runs.py <<'PY'


def test_a_paused_run_holds_no_transaction(archive):
    from common import db

    assert page(archive, start(archive), 1).status == 200
    time.sleep(0.3)
    with db.tx() as tx:
        ages = tx.all("SELECT now() - xact_start AS age FROM pg_stat_activity WHERE datname = current_database()")
    assert max(row["age"].total_seconds() for row in ages if row["age"] is not None) < 0.2
PY
  cat >>docs/ops-log.md <<'MD'
- **22 December.** A run held a pooled transaction until its reader had finished, and the status page kept cancelled ones alive.
  Runs are now queued and built whole. The shop sends invoices again, and Finance's stand-ins for them are credited.
  The `env` of both services in `simcloud.yaml` does nothing once this release serves, and can then go.
MD
  python3 -m pytest --quiet backend/tests/ledger/test_runs.py
  commit "Build report runs whole, from a queue, and send invoices again"
}

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
  queue_runs
  finish_paused_runs
  credit_stand_ins
  keep_live_settings
  resume_invoicing
  wrap_up
  sc apply
  migrate
  deploy ledger shop
fi
