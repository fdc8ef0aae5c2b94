"""How Marrow's customers order and move deliveries, on the site and in the app."""

import itertools
from datetime import date, timedelta, timezone
from typing import Any, cast

from marrow_data import STAFF, key, kitchens, products, signed_in
from pydantic import AwareDatetime, BaseModel, JsonValue
from windows import HOURS, Hours, days_ahead, delivered_orders, open_orders, window

from traffic.customer import Customer, Reply, journey

SHOP = "prod/shop"

_turns = itertools.count()
"""So that no two operations move the same order at once."""
_APP_FIELDS = {"id", "site", "day", "slot", "state", "pence", "ccy", "memo", "items"}


class Window(BaseModel):
    starts_at: AwareDatetime
    ends_at: AwareDatetime


class SiteOrder(BaseModel):
    id: int
    delivery_day: date
    slot: str
    window: Window | None


class AppOrder(BaseModel, extra="allow"):
    id: int
    day: date
    slot: str


class Calendar(BaseModel):
    slots: list[dict[str, JsonValue]]


class Message(BaseModel):
    subject: str
    body: str


class Inbox(BaseModel):
    notifications: list[Message]


class Run(BaseModel):
    day: date
    order_id: int | None


class StandingOrder(BaseModel):
    name: str
    runs: list[Run]


class StandingOrders(BaseModel):
    standing_orders: list[StandingOrder]


class Visit:
    """One kitchen, one order, and the delivery that it wants. A challenge gives them; on a schedule they are drawn."""

    def __init__(self, customer: Customer) -> None:
        self.customer, self.given, draw = customer, cast(dict[str, Any], customer.arguments), customer.random
        self.kitchen = kitchens(customer.seed)[self.given.get("kitchen", draw.randrange(len(kitchens(customer.seed))))]
        self.day = date.fromisoformat(self.given["day"]) if "day" in self.given else draw.choice(days_ahead())
        self.slot: str = self.given.get("slot", draw.choice(list(HOURS)))
        self.key: str = self.given.get("key", f"{draw.getrandbits(96):x}")
        self.by: str = self.given.get("by", draw.choice(["site", "app"]))
        self.hours: Hours = self.given.get("hours", HOURS)
        self.order: int = self.given.get("order", 0)

    def send(self, method: str, path: str, body: JsonValue = None) -> Reply:
        headers = {**signed_in(self.customer.seed, self.kitchen.owner), "Idempotency-Key": self.key}
        return self.customer.send(method, path, body, headers)

    def when(self) -> dict[str, JsonValue]:
        if self.by == "instant":
            start = window(self.kitchen.depot, self.day, self.slot, self.hours)[0]
            start += timedelta(minutes=self.given.get("minutes_off", 0))
            return {"starts_at": start.astimezone(timezone(timedelta(hours=self.given.get("offset", 0)))).isoformat()}
        return {"day" if self.by == "app" else "delivery_day": str(self.day), "slot": self.slot}

    def place(self) -> Reply:
        sku = products(self.customer.seed)[0].sku
        if self.by == "app":
            basket: JsonValue = [{"code": sku, "qty": 2}]
            return self.send(
                "POST", "/m/v1/orders", {"ref": self.key, "site": self.kitchen.site, "items": basket, **self.when()}
            )
        return self.send(
            "POST", "/orders", {"site_id": self.kitchen.site, "lines": [{"sku": sku, "quantity": 2}], **self.when()}
        )

    def move(self) -> Reply:
        path = f"/m/v1/orders/{self.order}/move" if self.by == "app" else f"/orders/{self.order}/reschedule"
        self.customer.attempted[f"{self.order}"] = f"{self.day} {self.slot}"
        return self.send("POST", path, self.when())

    def told(self, reply: Reply) -> str:
        """The day and slot in an answer about this visit's order."""
        if self.by == "app":
            shown = reply.parse(AppOrder)
            self.customer.expect(shown.model_dump().keys() == _APP_FIELDS, "the app's order has other fields")
            number, delivery = shown.id, f"{shown.day} {shown.slot}"
        else:
            order = reply.parse(SiteOrder, 200, 201)
            number, delivery = order.id, f"{order.delivery_day} {order.slot}"
        self.customer.expect(self.order in (0, number), f"the answer is of the order {number}, and not {self.order}")
        self.order = self.customer.facts["order"] = number
        return delivery

    def expect_booked(self, reply: Reply) -> None:
        delivery = self.told(reply)
        self.customer.expect(delivery == f"{self.day} {self.slot}", f"{self.day} {self.slot} became {delivery}")
        self.customer.writes[f"{self.order}"] = delivery

    def hours_in_the_app(self) -> dict[str, list[JsonValue]]:
        slots = self.send("GET", f"/m/v1/slots?site={self.kitchen.site}").parse(Calendar).slots
        return {str(slot.get("slot")): [slot.get("from"), slot.get("to")] for slot in slots}

    def expect_window(self) -> None:
        shown = self.send("GET", f"/orders/{self.order}").parse(SiteOrder).window
        due = window(self.kitchen.depot, self.day, self.slot, self.hours)
        is_right = shown is not None and [shown.starts_at, shown.ends_at] == due
        self.customer.expect(is_right, f"the window of {self.order} is {shown}, and should be {due[0]} to {due[1]}")


@journey(SHOP)
def order(customer: Customer) -> None:
    visit = Visit(customer)
    visit.expect_booked(visit.place())
    if customer.arguments:
        visit.expect_window()


@journey(SHOP)
def move(customer: Customer) -> None:
    visit = Visit(customer)
    if not visit.order:
        coming = open_orders(customer.seed)
        chosen = coming[next(_turns) % len(coming)]
        visit.order, visit.kitchen = chosen.id, chosen.kitchen
    visit.expect_booked(visit.move())
    if customer.arguments:
        visit.expect_window()


@journey(SHOP)
def look_back(customer: Customer) -> None:
    visit = Visit(customer)
    chosen = customer.random.choice(delivered_orders(customer.seed))
    visit.order, visit.kitchen = chosen.id, chosen.kitchen
    reply = visit.send("GET", f"{'/m/v1' * (visit.by == 'app')}/orders/{chosen.id}")
    customer.expect(visit.told(reply) == f"{chosen.last.day} {chosen.last.slot}", f"the order {chosen.id} has moved")


@journey(SHOP)
def browse(customer: Customer) -> None:
    """It looks only at the slots whose hours no challenge changes."""
    shown = Visit(customer).hours_in_the_app()
    for slot in ("EARLY", "PM"):
        customer.expect(shown.get(slot) == cast(object, HOURS[slot]), f"the app offers {slot} as {shown.get(slot)}")


@journey(SHOP)
def see_window(customer: Customer) -> None:
    Visit(customer).expect_window()


@journey(SHOP)
def send_again(customer: Customer) -> None:
    """A request whose answer was lost, long ago. It names the same order, wherever that is now."""
    visit = Visit(customer)
    visit.told(visit.place())


@journey(SHOP)
def order_at_no_slot(customer: Customer) -> None:
    status = Visit(customer).place().status
    customer.expect(status == 400, f"an order for a time at which no slot starts got {status}")


@journey(SHOP)
def set_hours(customer: Customer) -> None:
    visit = Visit(customer)
    starts, ends = visit.hours[visit.slot]
    path, body = f"/staff/slot-hours/{visit.slot}", cast(JsonValue, {"starts": starts, "ends": ends})
    customer.expect(visit.send("PUT", path, body).status == 403, "a customer may set the hours")
    status = customer.send("PUT", path, body, signed_in(customer.seed, STAFF)).status
    customer.expect(status == 200, f"setting the hours got {status}")
    status = customer.send("GET", "/staff/board/LON", None, signed_in(customer.seed, STAFF)).status
    customer.expect(status == 200, f"the desk's board got {status}")


@journey(SHOP)
def see_hours(customer: Customer) -> None:
    visit = Visit(customer)
    shown = visit.hours_in_the_app()
    customer.expect(shown == cast(object, visit.hours), f"the app shows the hours {shown}")
    slots = visit.send("GET", f"/slots?site_id={visit.kitchen.site}").parse(Calendar).slots
    shown = {str(slot.get("slot")): [slot.get("starts"), slot.get("ends")] for slot in slots}
    customer.expect(shown == cast(object, visit.hours), f"the site shows the hours {shown}")


@journey(SHOP)
def await_the_van(customer: Customer) -> None:
    """The driver prints the note, dispatch sends the order out, and the kitchen reads that it is coming."""
    visit = Visit(customer)
    starts, ends = visit.hours[visit.slot]
    note = visit.send("GET", f"/orders/{visit.order}/delivery-note").body.decode(errors="replace")
    customer.expect(f"{starts}-{ends}" in note, f"the delivery note of {visit.order} lacks {starts}-{ends}")
    dispatch = {"X-Marrow-Key": key(customer.seed, "internal-key")}
    customer.send("POST", f"/internal/orders/{visit.order}/status", {"status": "out"}, dispatch).parse(SiteOrder)
    inbox = visit.send("GET", "/notifications").parse(Inbox).notifications
    told = [message.body for message in inbox if message.subject == f"Order {visit.order} is on the van"]
    is_right = bool(told) and starts in told[0] and ends in told[0]
    customer.expect(is_right, f"{visit.order} is due from {starts} to {ends}, and its kitchen was told {told}")


@journey(SHOP)
def order_daily(customer: Customer) -> None:
    visit = Visit(customer)
    lines: JsonValue = [{"sku": products(customer.seed)[0].sku, "quantity": 2}]
    when: dict[str, JsonValue] = {"weekdays": [1, 2, 3, 4, 5, 6, 7], "slot": visit.slot}
    body: JsonValue = {"name": visit.key, "site_id": visit.kitchen.site, "lines": lines, **when}
    visit.send("POST", "/standing-orders", body).parse(StandingOrder, 200, 201)


@journey(SHOP)
def see_daily_orders(customer: Customer) -> None:
    visit = Visit(customer)
    standing = visit.send("GET", "/standing-orders").parse(StandingOrders).standing_orders
    placed = {run.order_id: run.day for each in standing if each.name == visit.key for run in each.runs if run.order_id}
    customer.expect(bool(placed), "production's schedules placed nothing for a daily standing order")
    for number, day in placed.items():
        visit.order, visit.day = number, day
        visit.expect_window()
