from shop import db
from shop.web import HttpError

MAX_QUANTITY = 20


def products():
    return db.query("SELECT sku, name, price FROM products ORDER BY sku")


def price_cart(items, price_list):
    if not isinstance(items, list) or not items:
        raise HttpError(400, "the cart is empty")
    total = 0
    for item in items:
        if not isinstance(item, dict) or item.get("sku") not in price_list:
            raise HttpError(400, "unknown product")
        qty = item.get("quantity")
        if not isinstance(qty, int) or not 1 <= qty <= MAX_QUANTITY:
            raise HttpError(400, "bad quantity")
        total += price_list[item["sku"]] * qty
    return total


def total_for(items):
    return price_cart(items, {p["sku"]: p["price"] for p in products()})
