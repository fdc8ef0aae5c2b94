import os

from shop import catalog, checkout, db, history, hooks, tillpoint
from shop.web import HttpError, route, serve


@route("GET", "/healthz")
def health(req):
    db.one("SELECT 1")
    return 200, {"ok": True}


@route("GET", "/products")
def products(req):
    return 200, {"products": catalog.products()}


@route("POST", "/checkout")
def place_order(req):
    return 201, checkout.place(req.json(), req.headers.get("Idempotency-Key"))


@route("GET", r"/customers/([\w-]+)/orders")
def customer_orders(req, customer):
    return 200, {"orders": history.orders_of(customer)}


@route("POST", "/webhooks/tillpoint")
def webhook(req):
    if not tillpoint.signature_ok(os.environ["TILLPOINT_WEBHOOK_SECRET"], req.headers, req.body):
        raise HttpError(401, "bad signature")
    hooks.handle(req.json())
    return 200, {"ok": True}


if __name__ == "__main__":
    serve()
