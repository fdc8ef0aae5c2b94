from checkout import http, orders, settings, store


def books(environ):
    with store.tx() as db:
        return 200, {"books": db.execute("SELECT isbn, title, price FROM books ORDER BY isbn").fetchall()}


def place_order(environ):
    body, key = http.body_of(environ), environ.get("HTTP_IDEMPOTENCY_KEY")
    if not key or not isinstance(body, dict) or not isinstance(body.get("school"), str):
        raise http.BadRequest("an order needs a school and an Idempotency-Key")
    return 201, orders.place(body["school"], key, body.get("lines"))


ROUTES = {
    "GET /healthz": lambda environ: (200, {"ok": True}),
    "GET /books": books,
    "POST /orders": place_order,
    r"GET /schools/(\w+)/orders": lambda environ, school: (200, {"orders": orders.of_school(school)}),
}

if __name__ == "__main__":
    http.run(ROUTES, int(settings.load(*orders.SETTINGS)["PORT"]))
