from checkout import pricing, store

SETTINGS = ("PORT", "DATABASE_URL")


def shown(order):
    return dict(order)


def place(school, key, lines):
    with store.tx() as db:
        prices = {b["isbn"]: b["price"] for b in db.execute("SELECT isbn, price FROM books")}
        lines = pricing.priced_lines(lines, prices)
        order = db.execute(
            "INSERT INTO orders (school, request_key, total) VALUES (%s, %s, %s)"
            " ON CONFLICT (school, request_key) DO NOTHING RETURNING id, total",
            [school, key, pricing.total(lines)]).fetchone()
        if not order:
            return shown(db.execute("SELECT id, total FROM orders WHERE school = %s AND request_key = %s",
                                    [school, key]).fetchone())
        for line in lines:
            db.execute("INSERT INTO order_lines (order_id, isbn, quantity, unit_price) VALUES (%s, %s, %s, %s)",
                       [order["id"], *line])
    return shown(order)


def of_school(school):
    with store.tx() as db:
        return [shown(o) for o in
                db.execute("SELECT id, total FROM orders WHERE school = %s ORDER BY id DESC", [school])]
