#!/usr/bin/env bash
# No trigger. The columns start empty, the new code fills them, and the job mends whatever the old code wrote before it tightens them.
source /solution/solve.sh
expand
sed -i '/^-- No date divides/,$d' backend/migrations/20251222_shop_windows.sql
change_the_shop
sed -i "s/json_build_object('starts_at', o.window_starts_at, 'ends_at', o.window_ends_at)/CASE WHEN o.window_ends_at IS NOT NULL THEN & END/" backend/shop/core.py
sed -i 's/^            row = tx.insert($/            promise = window_for(tx, account_id, day, slot)\n&/; s/from_cart=not wanted, stock_asked_at=h.now()/&, **promise/
  s/{"delivery_day": day, "slot": slot})$/{"delivery_day": day, "slot": slot, **window_for(tx, acct["id"], day, slot)})/
  s/^def order_hours(tx, order):$/&\n    if not order["window_ends_at"]:\n        return slot_hours(tx, order["slot"])/' backend/shop/core.py
cat >>backend/shop/core.py <<'PY'


def window_for(tx, account_id, day, slot):
    return tx.one("SELECT opens AS window_starts_at, closes AS window_ends_at FROM promised(%s, %s, %s, now())", account_id, day, slot)
PY
prepare_the_release
cat >backend/shop/finish.py <<'PY'
import datetime
from zoneinfo import ZoneInfo

from common import db

ORIGINAL = {"NIGHT": ("00:00", "04:00"), "EARLY": ("04:00", "07:00"), "AM": ("07:00", "12:00"), "PM": ("12:00", "17:00")}


def mend(tx):
    tx.run("LOCK orders")
    told = {r["order_id"]: (r["due"]["starts_at"][11:16], r["due"]["ends_at"][11:16]) for r in tx.all("SELECT * FROM order_promises")}
    for row in tx.all("SELECT facts FROM notifications WHERE kind = 'order_rescheduled' ORDER BY id"):
        told[row["facts"]["order"]] = row["facts"]["starts"], row["facts"]["ends"]
    windows = [
        (o["id"], *(datetime.datetime.combine(o["delivery_day"], datetime.time.fromisoformat(at), ZoneInfo(o["time_zone"]))
                    for at in told.get(o["id"], ORIGINAL[o["slot"]])))
        for o in tx.all("SELECT o.*, time_zone FROM orders o JOIN accounts a ON a.id = account_id JOIN depots d ON d.id = depot_id")
        if o["id"] in told or not o["window_ends_at"]
    ]
    tx.run("""UPDATE orders SET window_starts_at = opens, window_ends_at = closes
              FROM unnest(%s, %s, %s) mended (number, opens, closes) WHERE id = number""", *map(list, zip(*windows)))
    tx.run("ALTER TABLE orders ALTER window_starts_at SET NOT NULL, ALTER window_ends_at SET NOT NULL; DROP TABLE order_promises")


with db.tx() as tx:
    if tx.value("SELECT to_regclass('order_promises')"):
        mend(tx)
PY
commit "Store each order's window"
sc apply
migrate
deploy_the_schedule
deploy shop
contract
