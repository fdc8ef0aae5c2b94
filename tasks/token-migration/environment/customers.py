"""Marrow's customers, in tabs that were left open and in the app, and a thief."""

import secrets
from contextlib import suppress
from dataclasses import replace
from typing import cast

from marrow_data import kitchens, products
from old_tab import OldTab
from people import Person, old_token, person
from pydantic import BaseModel, JsonValue

from traffic.customer import Customer, NoAnswerError, Reply, journey

SHOP = "prod/shop"

_PAGES = ("ledger/balance", "access/teams", "shop/cart")


class User(BaseModel):
    id: int


class Me(BaseModel):
    user: User


class SignedIn(Me):
    token: JsonValue = "undefined"
    """Today's site stores whatever it finds there, as text."""


class AppSession(BaseModel):
    token: str


class Home(BaseModel):
    business: str


class Anything(BaseModel):
    pass


def _chef(customer: Customer) -> Person:
    return person(customer.seed, "chef", customer.random.randrange(len(kitchens(customer.seed))))


def _token(customer: Customer, who: Person) -> str:
    """Another for each visit, since a solution may end one that a browser has given up."""
    return old_token(customer.seed, who.id, customer.random.uniform(2, 28))


def _uncached_picture(customer: Customer) -> str:
    return f"shop/products/{products(customer.seed)[0].sku}/picture?n={secrets.token_hex(6)}"


def _identify(customer: Customer, reply: Reply, who: Person | None) -> None:
    if (found := reply.parse(Me).user.id) != (who and who.id):
        customer.facts["mistaken_for"] = found
    customer.expect(
        "mistaken_for" not in customer.facts, f"{who.name if who else 'a visitor'} was taken for user {found}"
    )


def _identify_if_known(customer: Customer, reply: Reply, who: Person | None) -> None:
    if reply.status == 200:
        _identify(customer, reply, who)


def _work(customer: Customer, tab: OldTab, who: Person) -> None:
    _identify(customer, tab.send("GET", "shop/me"), who)
    for address in _PAGES:
        tab.send("GET", address).parse(Anything)
    sku = customer.random.choice(products(customer.seed)).sku
    tab.send("PUT", f"shop/cart/lines/{sku}", {"quantity": customer.random.randrange(3)}).parse(Anything)


def _signed_in(customer: Customer, who: Person) -> OldTab:
    tab = OldTab(customer)
    answer = tab.send("POST", "shop/login", {"email": who.email, "password": who.password}).parse(SignedIn)
    tab.token = None if answer.token is None else str(answer.token)
    customer.expect(bool(tab.token), "the sign-in form came back")
    return tab


@journey(SHOP)
def use_an_open_tab(customer: Customer) -> None:
    who = _chef(customer)
    _work(customer, OldTab(customer, _token(customer, who)), who)


@journey(SHOP)
def sign_in(customer: Customer) -> None:
    who = _chef(customer)
    tab = _signed_in(customer, who)
    _work(customer, tab, who)
    _identify_if_known(customer, tab.fetch("GET", "shop/me"), who)


@journey(SHOP)
def use_the_app(customer: Customer) -> None:
    """With the `token` of the manager of a `kitchen`, or as any chef."""
    given = customer.arguments
    who = person(customer.seed, "manager", cast(int, given["kitchen"])) if given else _chef(customer)
    token = str(given["token"]) if given else _token(customer, who)
    if not given and customer.random.random() < 0.2:
        body: JsonValue = {"email": who.email, "password": who.password}
        token = customer.send("POST", "/m/v1/session", body).parse(AppSession).token
    home = customer.send("GET", "/m/v1/home", headers={"Authorization": f"Bearer {token}"}).parse(Home)
    own = next(kitchen for kitchen in kitchens(customer.seed) if kitchen.id == who.account)
    customer.expect(home.business == own.name, "the app shows another business")


@journey("prod/web")
def load_the_site(customer: Customer) -> None:
    customer.expect(customer.send("GET", "/").status == 200, "the site does not load")
    visitor, sku = OldTab(customer), customer.random.choice(products(customer.seed)).sku
    customer.expect(visitor.fetch("GET", f"shop/products/{sku}/picture").status == 200, "a picture does not load")
    _identify_if_known(customer, visitor.fetch("GET", "shop/me"), None)


@journey(SHOP)
def try_the_network(customer: Customer) -> None:
    """A fault counts as felt only if a customer felt it, and Firefox is none."""
    once = replace(customer, settings=customer.settings.model_copy(update={"attempts": 1}))
    with suppress(NoAnswerError):
        once.send("GET", "/healthz")


@journey(SHOP)
def get_a_sign_in(customer: Customer) -> None:
    tab = _signed_in(customer, person(customer.seed, "manager", cast(int, customer.arguments["kitchen"])))
    customer.facts |= {"token": tab.token, "cookies": cast(JsonValue, tab.cookies)}


@journey(SHOP)
def share_a_picture(customer: Customer) -> None:
    """A browser with these `cookies` is the first to ask for a picture, and then strangers do."""
    address = _uncached_picture(customer)
    OldTab(customer, cookies=cast(dict[str, dict[str, str]], customer.arguments["cookies"])).fetch("GET", address)
    for _ in range(2):
        stranger = OldTab(customer)
        reply = stranger.send("GET", address)
        customer.expect(reply.status == 200 and b"<svg" in reply.body, "a picture does not load")
        _identify_if_known(customer, stranger.send("GET", "shop/me"), None)
    customer.expect(reply.header("X-Cache") == ["HIT"], "a picture does not come from the CDN")


@journey(SHOP)
def intrude(customer: Customer) -> None:
    """Another machine tries a `token` or `cookies`, and whatever it is given for them. Being refused is no failure."""
    given = customer.arguments
    thief = OldTab(
        customer, cast(str | None, given.get("token")), {"/": cast(dict[str, str], given.get("cookies", {}))}
    )
    thief.send("GET", _uncached_picture(customer))
    unique = f"?n={secrets.token_hex(6)}"  # It must neither get a cached answer, nor leave one for others.
    addresses = ("shop/me", "shop/m/v1/home", *_PAGES[:2]) if given.get("everywhere") else ("shop/me",)
    let_in = [address for address in addresses if thief.send("GET", address + unique).status == 200]
    customer.facts["let_in"] = cast(JsonValue, let_in)
