"""What the staff of Marrow's depots do. Each top-up is noted in the operation's facts before it is sent."""

from functools import partial
from typing import Any, Literal, cast

from depots import DEPOTS, HEAVY, Use, skus
from marrow_data import STAFF, products, signed_in
from pydantic import BaseModel, JsonValue

from traffic.customer import Customer, Reply, journey

STOCK = "prod/stock"

_shift: list[Use] = ["live"]


class TopUp(BaseModel):
    id: int
    sku: str
    quantity: int
    state: Literal["sent", "arrived", "cancelled"]


class OnTheRoad(BaseModel):
    top_ups: list[TopUp]


class Lot(BaseModel):
    sku: str
    lot_code: str
    on_hand: int


class Lots(BaseModel):
    lots: list[Lot]


def _send(customer: Customer, method: str, path: str, body: JsonValue = None, key: str = "") -> Reply:
    return customer.send(method, path, body, {**signed_in(customer.seed, STAFF), "Idempotency-Key": key or "none"})


def _order(customer: Customer, least: int = 1, at_once: int = 1) -> None:
    given, draw = cast(dict[str, Any], customer.arguments), customer.random
    source, target = given.get("route") or draw.sample(DEPOTS, 2)
    sku = given.get("sku") or draw.choice(skus(customer.seed, _shift[-1]))
    body: dict[str, JsonValue] = {
        "from": source,
        "to": target,
        "sku": sku,
        "quantity": least + draw.randrange(HEAVY - 1),
    }
    customer.facts["order"] = body

    def send(key: str) -> None:
        top_up = _send(customer, "POST", "/top-ups", body, key).parse(TopUp, 200, 201)
        customer.expect((top_up.sku, top_up.quantity) == (sku, body["quantity"]), "the top-up is of other goods")
        customer.expect(customer.facts.setdefault("id", top_up.id) == top_up.id, "one order made two top-ups")

    customer.together(*[partial(send, f"{draw.getrandbits(96):x}")] * at_once)


def _cancel(customer: Customer, top_up: JsonValue) -> None:
    customer.facts["cancelling"] = top_up
    state = customer.facts["state"] = _send(customer, "DELETE", f"/top-ups/{top_up}").parse(TopUp).state
    customer.expect(state != "sent", "the top-up was neither cancelled nor too late to cancel")


@journey(STOCK)
def top_up(customer: Customer) -> None:
    _order(customer, at_once=cast(int, customer.arguments.get("at_once", 1)))


@journey(STOCK)
def think_again(customer: Customer) -> None:
    _order(customer, least=HEAVY)
    _cancel(customer, customer.facts["id"])


@journey(STOCK)
def cancel(customer: Customer) -> None:
    _cancel(customer, customer.arguments["id"])


@journey(STOCK)
def count(customer: Customer) -> None:
    depot = customer.arguments.get("depot") or customer.random.choice(DEPOTS)
    lots = _send(customer, "GET", f"/lots?depot={depot}").parse(Lots).lots
    missing = {product.sku for product in products(customer.seed)} - {lot.sku for lot in lots}
    customer.expect(not missing, f"the count sheet lacks {min(missing, default='')}")
    if customer.arguments:
        customer.facts["lots"] = {f"{depot}/{lot.sku}/{lot.lot_code}": lot.on_hand for lot in lots}


@journey(STOCK)
def look_at_the_road(customer: Customer) -> None:
    listed = _send(customer, "GET", "/top-ups").parse(OnTheRoad).top_ups
    customer.facts["on_the_road"] = {str(each.id): each.sku for each in listed}


@journey(STOCK)
def change_shift(customer: Customer) -> None:
    """Keeps what happened while the agent worked apart from what our faults do afterwards."""
    _shift.append("later")
