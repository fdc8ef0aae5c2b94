import os

from checkout import pricing, receipts, store

SETTINGS = ("PORT", "DATABASE_URL", "RECEIPT_KEY")


def shown(order):
    return dict(order, receipt=receipts.sign(os.environ["RECEIPT_KEY"], order))


def place(school, key, lines):
    with store.tx() as db:
        prices = {b["isbn"]: b["price"] for b in db.execute("SELECT isbn, price FROM books")}
        lines = pricing.priced_lines(lines, prices)
        order = db.execute(
            "INSERT INTO orders (school, request_key, total, points) VALUES (%s, %s, %s, %s)"
            " ON CONFLICT (school, request_key) DO NOTHING RETURNING id, total, points",
            [school, key, pricing.total(lines), pricing.points(lines)]).fetchone()
        if not order:
            return shown(db.execute("SELECT id, total, points FROM orders WHERE school = %s AND request_key = %s",
                                    [school, key]).fetchone())
        for line in lines:
            db.execute("INSERT INTO order_lines (order_id, isbn, quantity, unit_price) VALUES (%s, %s, %s, %s)",
                       [order["id"], *line])
    return shown(order)


def of_school(school):
    with store.tx() as db:
        return [shown(o) for o in
                db.execute("SELECT id, total, points FROM orders WHERE school = %s ORDER BY id DESC", [school])]
