"""Tillpoint webhooks. The handler for `a.b` is on_a_b."""
import logging

from shop import billing, db

log = logging.getLogger("hooks")


def _order_of(charge):
    ref = charge["metadata"].get("order", "")
    return db.one("SELECT * FROM orders WHERE id = %s", int(ref)) if ref.isdigit() else None


def on_charge_created(charge):
    # lets the storefront show a spinner while the bank thinks
    order = _order_of(charge)
    if order:
        billing.set_status(order["id"], "pending")


def on_charge_succeeded(charge):
    order = _order_of(charge)
    if order:
        billing.record(charge)
        billing.set_status(order["id"], "paid")


def on_charge_failed(charge):
    order = _order_of(charge)
    if not order:
        return
    billing.record(charge)
    if order["status"] == "paid":
        return  # an old event
    if charge["failure_code"] == "try_again":
        billing.collect(order["id"])
    else:
        billing.set_status(order["id"], "failed")


def on_refund_succeeded(refund):
    billing.record_refund(refund)


def handle(event):
    log.info("%s %s %s", event["id"], event["type"], event["data"]["id"])
    handler = globals().get("on_" + event["type"].replace(".", "_"))
    if handler:
        handler(event["data"])
