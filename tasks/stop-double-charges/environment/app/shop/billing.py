"""Money: collecting it for an order, and our copy of what Tillpoint did."""
import logging

from shop import db, tillpoint

log = logging.getLogger("billing")

MAX_ATTEMPTS = 4


def set_status(order_id, status):
    db.query("UPDATE orders SET status = %s WHERE id = %s", status, order_id)


def record(charge):
    db.query(
        "INSERT INTO payments (charge_id, order_id, amount, outcome) VALUES (%s, %s, %s, %s) ON CONFLICT DO NOTHING",
        charge["id"], int(charge["metadata"]["order"]), charge["amount"], charge["status"])


def collect(order_id):
    """Charge the order's card. Safe to call twice: the idempotency key covers us."""
    order = db.one("UPDATE orders SET attempts = attempts + 1 WHERE id = %s RETURNING *", order_id)
    if order["attempts"] > MAX_ATTEMPTS:
        set_status(order_id, "failed")
        return "failed"
    charge = tillpoint.charge(
        order["total"], order["customer_id"], order["card_token"],
        metadata={"order": str(order_id), "attempt": str(order["attempts"])},
        key="order-%s-attempt-%s" % (order_id, order["attempts"]))
    record(charge)
    status = "paid" if charge["status"] == "succeeded" else "retrying"
    set_status(order_id, status)
    log.info("order %s attempt %s: %s %s", order_id, order["attempts"], charge["id"], charge["status"])
    return status


def record_refund(refund):
    db.query("INSERT INTO refunds (refund_id, charge_id, amount) VALUES (%s, %s, %s) ON CONFLICT DO NOTHING",
             refund["id"], refund["charge"], refund["amount"])
