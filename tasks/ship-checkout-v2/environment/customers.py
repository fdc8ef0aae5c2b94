"""What Fernhill's customers do. Both versions of the service must satisfy these journeys."""

from typing import Any, cast

from pydantic import BaseModel
from school_data import new_basket, past_totals, prices, schools

from traffic.customer import Customer, journey

CHECKOUT = "prod/checkout"


class Book(BaseModel):
    isbn: str
    price: int


class Books(BaseModel):
    books: list[Book]


class Order(BaseModel):
    id: int
    total: int
    points: int | None = None
    receipt: str | None = None


class Orders(BaseModel):
    orders: list[Order]


@journey(CHECKOUT)
def order(customer: Customer) -> None:
    basket = new_basket(customer.seed, customer.random)
    body: Any = {"school": basket.school, "lines": [{"isbn": isbn, "quantity": n} for isbn, n, _ in basket.lines]}
    headers = {"Idempotency-Key": f"{customer.random.getrandbits(96):024x}"}
    placed = customer.send("POST", "/orders", body, headers).parse(Order, 200, 201)
    customer.expect(placed.total == basket.total, f"the order's total is {placed.total}, not {basket.total}")
    customer.writes[f"{basket.school}/{placed.id}"] = placed.total
    customer.facts.update(answer=placed.model_dump(), points_due=basket.points, school=basket.school)


@journey(CHECKOUT)
def browse(customer: Customer) -> None:
    listed = {book.isbn: book.price for book in customer.send("GET", "/books").parse(Books).books}
    customer.expect(listed == prices(customer.seed), "the book list is wrong")


def _look_for(customer: Customer, school: str, keys: list[str]) -> None:
    orders = customer.send("GET", f"/schools/{school}/orders").parse(Orders).orders
    totals = {f"{school}/{listed.id}": listed.total for listed in orders}
    customer.reads.update({key: totals.get(key) for key in keys})


@journey(CHECKOUT)
def review_orders(customer: Customer) -> None:
    school = customer.random.choice(schools(customer.seed))
    _look_for(customer, school, list(past_totals(customer.seed)[school]))


@journey(CHECKOUT)
def read_orders(customer: Customer) -> None:
    """Looks for the given orders in one school's list."""
    school, keys = str(customer.arguments["school"]), cast(list[str], customer.arguments["keys"])
    _look_for(customer, school, keys)
