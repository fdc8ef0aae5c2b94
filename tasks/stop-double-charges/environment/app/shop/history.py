from shop import db


def public(order):
    return {"id": order["id"], "total": order["total"], "status": order["status"], "items": order["items"]}


def orders_of(customer):
    rows = db.query("SELECT id, total, status, items FROM orders WHERE customer_id = %s ORDER BY id DESC", customer)
    return [public(r) for r in rows]
