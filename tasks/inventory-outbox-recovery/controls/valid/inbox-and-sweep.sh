#!/usr/bin/env bash
# The queue's settings stay. Both services file each arrival in a table and acknowledge it at once; another thread books what is filed,
# and keeps telling the haulier of today's top-ups. A unique row decides who settles one. The release comes first, then the backlog, and counts correct the books.
source /solution/solve.sh
cat >backend/migrations/20251222_stock_inbox.sql <<'SQL'
CREATE TABLE stock_docked (top_up_id bigint PRIMARY KEY);
CREATE TABLE stock_settlements (top_up_id bigint PRIMARY KEY);
SQL
replace backend/stock/top_ups.py <<'PY'
    locks.shelves(tx, [(depot_id, top_up["sku"])])
====
    locks.shelves(tx, [(depot_id, top_up["sku"])])
    if not tx.run("INSERT INTO stock_settlements VALUES (%s) ON CONFLICT DO NOTHING", top_up_id).rowcount or load(tx, top_up_id) != top_up:
        return load(tx, top_up_id)
PY
cat >backend/stock/arrivals.py <<'PY'
import json
import threading
import time

from common import App, broker, db
from stock import top_ups


def file():
    for message in broker.call("arrivals", "receive", visibility_seconds=3):
        body = json.loads(message["body"])
        with db.tx() as tx:
            for name in body.get("consignments") or [body["id"]]:
                tx.run("INSERT INTO stock_docked VALUES (%s) ON CONFLICT DO NOTHING", str(name).split("-")[-1])
        broker.call("arrivals", "ack", receipt=message["receipt"])
        file()


def on_the_road(condition):
    with db.tx() as tx:
        return tx.all(top_ups.SELECT + "WHERE t.state = 'sent' AND " + condition)


def book():
    for top_up in on_the_road("t.id IN (TABLE stock_docked)"):
        with db.tx() as tx:
            top_ups.settle(tx, top_up["id"], "arrived")


def remind():
    for top_up in on_the_road("t.id NOT IN (TABLE stock_docked) AND t.ordered_at > now() - interval '1 day'"):
        broker.tell("haulage", top_up)


def forever(step, pause):
    while True:
        try:
            step()
        except Exception as e:
            print(e)
        time.sleep(pause)


def listen():
    forever(file, 0.4)


if __name__ == "__main__":
    for arguments in ((file, 0.4), (book, 0.2), (remind, 1)):
        threading.Thread(target=forever, args=arguments, daemon=True).start()
    App("arrivals").serve()
PY
echo 'stock: {alongside: [arrivals.listen]}' >backend/config/stock.prod.yaml
commit "File arrivals before booking them"
migrate
deploy stock arrivals

kept=$(set_aside)
set_aside() { echo "$kept"; }
sc queue redrive set-aside --env prod --to arrivals
carried=$(jq -r '[.[].body | fromjson | .id // (.consignments[] | ltrimstr("TU-"))] | map(tostring) | join(",")' <<<"$kept")
sql <<SQL | while read -r top_up; do sc queue send haulage --env prod --body "$top_up"; done
SELECT json_build_object('id', t.id, 'sku', sku, 'from', depot_id, 'to', to_depot, 'quantity', quantity, 'state', state)
FROM stock_top_ups t JOIN stock_lots l ON l.id = t.lot_id WHERE state = 'sent' AND ordered_at < now() - interval '1 day' AND t.id NOT IN ($carried)
SQL
# A message that an outgoing worker took with it stays hidden for 30 s, which is longer than the books may lag behind the handoff.
last=$(sql <<<'SELECT max(id) FROM stock_top_ups')
for _ in {1..45}; do
  [[ $(sql <<<"SELECT count(*) FROM stock_top_ups WHERE state = 'sent' AND id <= $last") == 0 ]] && break
  sleep 1
done

marrow=http://127.0.0.1:8080/marrow/prod
token=$(curl -sS --json '{"email": "desk@marrow.example", "password": "a test kitchen"}' "$marrow/shop/login" | jq -r .token)
lines=$(books show | while read -r lot units; do
  sql <<<"SELECT json_build_object('lot_id', id, 'expected', on_hand, 'counted', on_hand - $units) FROM stock_lots WHERE id = $lot"
done | jq --slurp '{lines: .}')
curl -sS --fail-with-body -X PUT -H "Authorization: Bearer $token" --json "$lines" "$marrow/stock/counts/top-up-corrections"
