import json
import logging

from shop import billing, catalog, db, history
from shop.web import HttpError

log = logging.getLogger("checkout")


def create_order(customer, ref, items, total, card):
    return db.one(
        "INSERT INTO orders (customer_id, client_ref, items, total, card_token)"
        " VALUES (%s, %s, %s, %s, %s) RETURNING *",
        customer, ref, json.dumps(items), total, card)


def place(cart, ref):
    if not isinstance(cart, dict):
        raise HttpError(400, "expected an object")
    customer, card = cart.get("customer_id"), cart.get("payment_method")
    if not isinstance(customer, str) or not isinstance(card, str):
        raise HttpError(400, "customer_id and payment_method are required")
    total = catalog.total_for(cart.get("items"))
    order = create_order(customer, ref, cart["items"], total, card)
    log.info("order %s for %s, ref %s, total %s", order["id"], customer, ref, total)
    order["status"] = billing.collect(order["id"])
    return history.public(order)
