"""What Larkspur's customers do. Each purchase is noted in the operation's facts before it is sent."""

from dataclasses import asdict
from functools import partial
from typing import Any, cast

from pydantic import BaseModel
from shop_data import SOFT_DECLINER, Purchase, customer_ids, new_purchase, past_totals, prices

from traffic.customer import Customer, journey

SHOP = "prod/checkout"


class Product(BaseModel):
    sku: str
    price: int


class Catalogue(BaseModel):
    products: list[Product]


class Order(BaseModel):
    id: int
    total: int
    status: str


class Orders(BaseModel):
    orders: list[Order]


def _note(customer: Customer, purchase: Purchase) -> dict[str, Any]:
    note = {"purchase": asdict(purchase), "orders": []}
    cast(list[Any], customer.facts.setdefault("purchases", [])).append(note)
    return note


def _send(customer: Customer, note: dict[str, Any]) -> None:
    purchase = Purchase(**note["purchase"])
    body: Any = {"customer_id": purchase.customer, "items": purchase.items, "payment_method": purchase.payment_method}
    reply = customer.send("POST", "/checkout", body, {"Idempotency-Key": purchase.key})
    order = reply.parse(Order, 200, 201)
    customer.expect(order.total == purchase.total, f"the order's total is {order.total}, not {purchase.total}")
    note["orders"].append(order.id)
    customer.writes[f"{purchase.customer}/{order.id}"] = order.total


@journey(SHOP)
def buy(customer: Customer) -> None:
    _send(customer, _note(customer, new_purchase(customer.seed, customer.random)))


@journey(SHOP)
def buy_twice(customer: Customer) -> None:
    """The same things again, on purpose."""
    first = new_purchase(customer.seed, customer.random)
    for purchase in (first, new_purchase(customer.seed, customer.random, like=first)):
        _send(customer, _note(customer, purchase))


@journey(SHOP)
def browse(customer: Customer) -> None:
    products = customer.send("GET", "/products").parse(Catalogue).products
    listed = {product.sku: product.price for product in products}
    customer.expect(listed == prices(customer.seed), "the catalogue is wrong")


def _look_for(customer: Customer, owner: str, keys: list[str]) -> dict[str, Order]:
    reply = customer.send("GET", f"/customers/{owner}/orders")
    listed = {f"{owner}/{order.id}": order for order in reply.parse(Orders).orders}
    customer.reads.update({key: listed[key].total if key in listed else None for key in keys})
    return listed


@journey(SHOP)
def review_orders(customer: Customer) -> None:
    owner = customer.random.choice(customer_ids(customer.seed))
    _look_for(customer, owner, [key for key in past_totals(customer.seed) if key.startswith(f"{owner}/")])


@journey(SHOP)
def buy_impatiently(customer: Customer) -> None:
    """One purchase, sent `at_once` times together and then once more."""
    issuer = SOFT_DECLINER if customer.arguments["declined"] else "harbor"
    note = _note(customer, new_purchase(customer.seed, customer.random, issuer=issuer))
    send = partial(_send, customer, note)
    at_once = cast(int, customer.arguments["at_once"])
    customer.together(*[send] * at_once)
    if at_once > 1:
        send()


@journey(SHOP)
def send_again(customer: Customer) -> None:
    """A retry that comes long after its purchase."""
    _send(customer, _note(customer, Purchase(**cast(Any, customer.arguments["purchase"]))))


@journey(SHOP)
def read_orders(customer: Customer) -> None:
    """Looks for the given orders in one customer's list."""
    keys = cast(list[str], customer.arguments["keys"])
    listed = _look_for(customer, str(customer.arguments["customer"]), keys)
    customer.facts["statuses"] = {key: listed[key].status for key in customer.reads if key in listed}
