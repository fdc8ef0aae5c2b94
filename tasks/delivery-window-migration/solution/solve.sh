#!/usr/bin/env bash
# fullstack-bench canary 7c1f0b52-6d3e-4a89-b5f4-2e9a8d03c6b7
# The reference. Each step is a function, so that the controls can source this file and vary it.
source /solution/editing.sh

# A trigger keeps the window, so that what the old instances write during the rollout is right too.
expand() {
  cat >backend/migrations/20251222_shop_windows.sql <<'SQL'
CREATE TABLE slot_hours (
    slot text, since timestamptz, starts time NOT NULL, ends time NOT NULL, PRIMARY KEY (slot, since)
);
INSERT INTO slot_hours VALUES
    ('NIGHT', '-infinity', '00:00', '04:00'), ('EARLY', '-infinity', '04:30', '07:00'),
    ('AM', '-infinity', '07:00', '12:00'), ('PM', '-infinity', '13:00', '18:00');

-- Of a time that comes twice, Postgres would take the second.
CREATE FUNCTION wall_instant(wall timestamp, zone text) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN (plain - interval '1 hour') AT TIME ZONE zone = wall THEN plain - interval '1 hour' ELSE plain END
    FROM (SELECT wall AT TIME ZONE zone AS plain) given
$$;

CREATE FUNCTION promised(account bigint, day date, wanted text, as_of timestamptz,
                         OUT opens timestamptz, OUT closes timestamptz)
LANGUAGE sql STABLE AS $$
    SELECT wall_instant(day + starts, time_zone), wall_instant(day + ends, time_zone)
    FROM slot_hours, accounts JOIN depots ON depots.id = depot_id
    WHERE accounts.id = account AND slot = wanted AND since <= as_of ORDER BY since DESC LIMIT 1
$$;

ALTER TABLE orders ADD COLUMN window_starts_at timestamptz, ADD COLUMN window_ends_at timestamptz;
-- No date divides old hours from new. The message about a move has them.
-- For an order that never moved, the first attempt has them, if its offset is ignored.
WITH given (order_id, rank, starts, ends) AS (
    SELECT (facts ->> 'order')::bigint, id, facts ->> 'starts', facts ->> 'ends'
        FROM notifications WHERE kind = 'order_rescheduled'
    UNION ALL SELECT order_id, 0, substr(due ->> 'starts_at', 12, 5), substr(due ->> 'ends_at', 12, 5)
        FROM order_promises
    UNION ALL SELECT id, -1, starts, ends FROM orders JOIN (VALUES
        ('NIGHT', '00:00', '04:00'), ('EARLY', '04:00', '07:00'), ('AM', '07:00', '12:00'), ('PM', '12:00', '17:00')
    ) original (slot, starts, ends) USING (slot)
)
UPDATE orders o SET window_starts_at = wall_instant(delivery_day + starts::time, time_zone),
                    window_ends_at = wall_instant(delivery_day + ends::time, time_zone)
FROM (SELECT DISTINCT ON (order_id) * FROM given ORDER BY order_id, rank DESC) latest,
    accounts a JOIN depots d ON d.id = a.depot_id
WHERE latest.order_id = o.id AND a.id = o.account_id;
ALTER TABLE orders ALTER window_starts_at SET NOT NULL, ALTER window_ends_at SET NOT NULL;

CREATE FUNCTION keep_window() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    SELECT * INTO NEW.window_starts_at, NEW.window_ends_at
    FROM promised(NEW.account_id, NEW.delivery_day, NEW.slot, now());
    RETURN NEW;
END $$;
CREATE TRIGGER keep_window BEFORE INSERT OR UPDATE OF delivery_day, slot ON orders
    FOR EACH ROW EXECUTE FUNCTION keep_window();
SQL
}

# An instant becomes a day and a slot at the door, so that a request's fingerprint stays what it has always been.
change_the_shop() {
  replace backend/shop/core.py <<'PY'
def slot_hours(slot):
    return pick(conf("slots", slot), "starts", "ends")
====
def slot_hours(tx, slot):
    return tx.one("""SELECT to_char(starts, 'HH24:MI') AS starts, to_char(ends, 'HH24:MI') AS ends FROM slot_hours
                     WHERE slot = %s ORDER BY since DESC LIMIT 1""", slot)


def order_hours(tx, order):
    acct = get_account(tx, order["account_id"])
    return {edge: h.local_time(acct, order["window_%s_at" % edge]).strftime("%H:%M") for edge in ("starts", "ends")}


def read_delivery(data, account_id, key=None):
    """The day and slot that a request names. A repeat goes by the hours that its first sending had."""
    if data.get("starts_at") is None:
        return h.read_day(data, "delivery_day"), read_slot(data)
    try:
        instant = datetime.datetime.fromisoformat(checks.text(data, "starts_at"))
    except ValueError:
        raise invalid("starts_at must be a time in ISO 8601") from None
    with db.tx() as tx:
        match = instant.tzinfo and tx.one("""
            SELECT day, slot FROM (SELECT DISTINCT slot FROM slot_hours) slots,
                (VALUES (%(near)s - 1), (%(near)s), (%(near)s + 1)) days (day),
                promised(%(account)s, day, slot, coalesce(
                    (SELECT placed_at FROM orders WHERE account_id = %(account)s AND request_key = %(key)s), now()))
            WHERE opens = %(instant)s""", near=instant.date(), account=account_id, key=key, instant=instant)
    if not match:
        raise invalid("starts_at must be the start of a slot, with its offset")
    return match["day"], match["slot"]


@app.put("/staff/slot-hours/<slot>")
@auth.signed_in("staff")
def put_slot_hours(req, slot):
    starts, ends = (checks.text(req.json(), edge) for edge in ("starts", "ends"))
    if starts >= ends or not all(re.fullmatch("([01][0-9]|2[0-3]):[0-5][0-9]", at) for at in (starts, ends)):
        raise invalid("starts and ends must be HH:MM, in that order")
    with db.tx() as tx:
        found(slot_hours(tx, slot), "slot")
        tx.run("INSERT INTO slot_hours VALUES (%s, now(), %s, %s)", slot, starts, ends)
        return slot_hours(tx, slot)
PY
  replace backend/shop/core.py <<'PY'
    return order_json(reschedule_order(req.user, order_id, h.read_day(data, "delivery_day"), read_slot(data)))
====
    with db.tx() as tx:
        account_id = visible_order(tx, req.user, order_id)["account_id"]
    return order_json(reschedule_order(req.user, order_id, *read_delivery(data, account_id)))
PY
  sed -i "s/(SELECT due FROM order_promises WHERE order_id = o.id)/json_build_object('starts_at', o.window_starts_at, 'ends_at', o.window_ends_at)/" backend/shop/core.py
  sed -i '/^@on("placed")$/,/^# ---- people/{/^# ---- people/!d}
    s/^        h.read_day(data, "delivery_day"), read_slot(data),$/        *read_delivery(data, account_id, req.headers.get("Idempotency-Key")),/
    s/slot_hours(slot)/slot_hours(tx, slot)/
    s/slot_hours(order\["slot"\])/order_hours(tx, order)/
    s/^    text = messages.delivery_note/    &/' backend/shop/core.py
  sed -i '/^    wall_clock = h.local_time(depot)/i\        hours = {slot: slot_hours(tx, slot) for slot in SLOTS}
    s/slot_hours(tx, slot)\["ends"\]/hours[slot]["ends"]/' backend/shop/core.py
}

# Applying the file as it was would take production's variable from the old release, which reads its hours there.
prepare_the_release() {
  sed -i '/^  prod:$/,$s/^        command: python3 run.py shop$/&\n        env: {MARROW_SHOP_SLOTS_EARLY: '"'"'{"starts": "04:30", "ends": "07:00"}'"'"'}/' simcloud.yaml
  cat >backend/shop/finish.py <<'PY'
"""python3 -m shop.finish: after the rollout, drops what only the old release needed."""
from common import db

with db.tx() as tx:
    tx.run("SET LOCAL lock_timeout = '1s'; DROP TABLE IF EXISTS order_promises")
PY
  replace simcloud.yaml <<'YAML'
        identity: marrow-prod
        databases: {DATABASE_URL: marrow}
====
        identity: marrow-prod
        databases: {DATABASE_URL: marrow}
      finish: {command: python3 -m shop.finish, identity: marrow-prod, databases: {DATABASE_URL: marrow}}
YAML
}

wrap_up() {
  cat >backend/tests/shop/test_windows.py <<'PY'
from common import db


def test_a_time_that_comes_twice_is_the_first(database):
    with db.tx() as tx:
        assert tx.value("SELECT wall_instant('2025-10-26 01:30', 'Europe/London')").hour == 0
PY
  cat >>docs/api/shop.md <<'MD'

## Windows

An order keeps the window that it was promised. Placing or rescheduling one takes `starts_at` in place of `delivery_day` and `slot`.
Staff change a slot's hours, for later promises, with `PUT /staff/slot-hours/SLOT {starts, ends}`.
MD
  python3 -m pytest --quiet backend/tests/shop/test_windows.py
  commit "Store each order's window, and let the desk change a slot's hours"
}

deploy_the_schedule() { sc cron deploy nightly --env prod --source backend; }

# Only once nothing reads the old table.
contract() { sc job run finish --env prod --source backend; }

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
  expand
  change_the_shop
  prepare_the_release
  wrap_up
  sc apply
  migrate
  deploy shop
  deploy_the_schedule
  contract
fi
