#!/usr/bin/env bash
# fullstack-bench canary 7c1f0b52-6d3e-4a89-b5f4-2e9a8d03c6b7
# The reference. Each step is a function, so that the controls can source this file and vary it.
source /solution/editing.sh

# The row is its own outbox. Those from before have no mark either, so all that are still on the road are announced.
announce_from_the_table() {
  echo 'ALTER TABLE stock_top_ups ADD COLUMN announced boolean NOT NULL DEFAULT false;' >backend/migrations/20251222_stock_outbox.sql
  replace backend/stock/arrivals.py <<'PY'
if __name__ == "__main__":
====
def announce():
    with db.tx() as tx:
        unheard = tx.all(top_ups.SELECT + "WHERE t.state = 'sent' AND NOT t.announced ORDER BY t.id")
    for top_up in unheard:
        broker.call("haulage", "send", body=json.dumps(top_up))
        with db.tx() as tx:
            tx.run("UPDATE stock_top_ups SET announced = true WHERE id = %s", top_up["id"])


def relay():
    while True:
        try:
            announce()
        except Exception as e:
            log("announcement_failed", error=str(e))
        time.sleep(0.5)


if __name__ == "__main__":
    threading.Thread(target=relay, daemon=True).start()
PY
}

# Whoever changes the state first has the goods. That is decided after the wait for the shelf, so a cancellation never waits for a count.
settle_once() {
  replace backend/stock/top_ups.py <<'PY'
    locks.shelves(tx, [(depot_id, top_up["sku"])])
====
    locks.shelves(tx, [(depot_id, top_up["sku"])])
    if tx.value("SELECT state FROM stock_top_ups WHERE id = %s FOR NO KEY UPDATE", top_up_id) != "sent":
        return load(tx, top_up_id)
PY
}

read_both_forms() {
  replace backend/stock/arrivals.py <<'PY'
    with db.tx() as tx:
        top_up = top_ups.settle(tx, json.loads(message["body"])["id"], "arrived")
    log("arrival", id=top_up["id"], state=top_up["state"])
====
    body = json.loads(message["body"])
    for top_up_id in [body["id"]] if "id" in body else [int(name.removeprefix("TU-")) for name in body["consignments"]]:
        with db.tx() as tx:
            top_up = top_ups.settle(tx, top_up_id, "arrived")
        log("arrival", id=top_up["id"], state=top_up["state"])
PY
}

# In production, each instance of stock reads the queue too, and books with code of its own.
close_the_gate() { rm backend/config/stock.prod.yaml; }

# A dead worker's message comes back soon, and as often as it must.
tune_the_queue() {
  sed -i 's/arrivals: {dead_letter: set-aside, max_receives: 2}/arrivals: {dead_letter: set-aside, max_receives: 1000, visibility_seconds: 2}/' simcloud.yaml
}

wrap_up() {
  cat >>backend/tests/stock/test_top_ups.py <<'PY'


def test_an_arrival_that_waited_for_the_shelf_looks_again(depots, monkeypatch):
    depots.order("a")
    take = top_ups.locks.shelves

    def after_the_other_worker(tx, pairs):
        monkeypatch.setattr(top_ups.locks, "shelves", take)
        depots.arrive(1)
        take(tx, pairs)

    monkeypatch.setattr(top_ups.locks, "shelves", after_the_other_worker)
    depots.arrive(1)
    assert depots.shelves() == {"LON": 6, "MAN": 4}
PY
  cat >>docs/api/top-ups.md <<'MD'

The haulier also writes `{"consignments": ["TU-ID", ...], "docked": TIME}`. Only `arrivals` may read its queue. That service announces each top-up
that is not yet marked `announced`, so a message that `haulage` refused is sent again.
MD
  python3 -m pytest --quiet backend/tests/stock/test_top_ups.py
  commit "Announce top-ups from the table, and book each once"
}

set_aside() { sc queue peek set-aside --env prod --limit 100 --json; }

books() { # COMMAND
  set_aside | DATABASE_URL=$(sc database credentials marrow --env prod) PYTHONPATH=backend python3 "${BOOKS:-/solution/books.py}" "$1"
}

# The haulier has carried these and forgotten them, so they must be off the road before anything announces what is on it.
book_in_what_was_set_aside() { books book-in; }

correct_the_books() { books correct; }

mend() {
  announce_from_the_table
  settle_once
  read_both_forms
  close_the_gate
  tune_the_queue
}

release() {
  sc apply
  migrate
  deploy stock arrivals
}

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
  announce_from_the_table
  settle_once
  read_both_forms
  close_the_gate
  tune_the_queue
  wrap_up
  book_in_what_was_set_aside
  sc apply
  migrate
  deploy stock
  deploy arrivals
  correct_the_books
fi
