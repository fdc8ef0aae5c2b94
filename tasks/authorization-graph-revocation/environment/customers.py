"""What the people of Marrow's customers do with their documents, and their owners with their rights."""

import itertools
import time
from datetime import UTC, datetime
from typing import Any, cast

from marrow_customers import at
from marrow_data import signed_in
from organisation import FOLDERS, HOSTED, PEOPLE, SCHEDULED, TEMPS, Organisation, Step
from pydantic import BaseModel, JsonValue

from traffic.customer import Customer, NoAnswerError, WrongAnswerError, journey

LIBRARY, ACCESS = "prod/library", "prod/access"
_HAUNTED = 2
"""The kitchen whose leaver keeps coming back."""
_SERVICES = {"withdraw": "library", "demote": "shop", "deactivate": "shop"}
"""Of the steps that do not go to access."""

_shifts = itertools.cycle(itertools.product(TEMPS, SCHEDULED))
"""In turn, so that no two operations hire the same person at once."""


class Identified(BaseModel):
    id: int


class Listing(BaseModel):
    documents: list[Identified] = []
    folders: list[Identified] = []


class Offer(Identified):
    code: str


class Text(BaseModel):
    body: str


def _request(own: Organisation, step: Step) -> tuple[str, str, dict[str, JsonValue]]:
    verb, first, last = step[0], own.id(step[1]), own.id(step[-1])
    subject = f"/folders/{first}/grants/{'users' if step[-1] in PEOPLE else 'teams'}/{last}"
    requests: dict[str, tuple[str, str, dict[str, JsonValue]]] = {
        "join": ("PUT", f"/teams/{first}/members/{last}", {}),
        "leave": ("DELETE", f"/teams/{first}/members/{last}", {}),
        "include": ("PUT", f"/teams/{first}/teams/{last}", {}),
        "exclude": ("DELETE", f"/teams/{first}/teams/{last}", {}),
        "grant": ("PUT", subject, {"level": "read"}),
        "revoke": ("DELETE", subject, {}),
        "disband": ("DELETE", f"/teams/{first}", {}),
        "move": ("PATCH", f"/folders/{first}", {"parent_id": last}),
        "hide": ("PATCH", f"/folders/{first}", {"inherits": False}),
        "unshare": ("DELETE", f"/shares/{first}", {}),
        "withdraw": ("POST", f"/documents/{first}/withdraw", {"reason": "Out of date"}),
        "demote": ("PATCH", f"/users/{first}", {"role": "viewer"}),
        "deactivate": ("PATCH", f"/users/{first}", {"active": False}),
    }
    return requests[verb]


def _moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()


def _share(customer: Customer, own: Organisation, until: float) -> None:
    """The host offers its sheets again for a while, and the kitchen opens them to the same team."""
    host, guest = (signed_in(own.seed, each.owner) for each in (own.host, own.kitchen))
    terms: JsonValue = {"level": "read", "expires_at": _moment(until)}
    headers = {**host, "Idempotency-Key": f"until-{until}"}
    try:
        offer = customer.send("POST", f"/folders/{own.id('sheets')}/shares", terms, headers).parse(Offer, 200, 201)
        customer.send("POST", "/shares/accept", {"code": offer.code}, guest).parse(Identified)
        customer.send("PUT", f"/shares/{offer.id}/team", {"team_id": own.id("goods in")}, guest).parse(Identified)
    except (WrongAnswerError, NoAnswerError):
        if time.time() < until:  # On a slow host the offer may rightly have run out.
            raise


def _change(customer: Customer, own: Organisation, step: Step, until: float | None = None) -> None:
    method, path, body = _request(own, step)
    if until:
        body["expires_at"] = _moment(until)
    owner = (own.host if step[1] in HOSTED else own.kitchen).owner
    service = at(customer, _SERVICES.get(step[0], "access"))
    service.send(method, path, body, signed_in(own.seed, owner)).parse(Listing)
    own.after([step])


def _look(customer: Customer, own: Organisation, person: str, service: str = "library") -> None:
    path, due = (
        ("/documents", own.documents_of(person)) if service == "library" else ("/folders", own.folders_of(person))
    )
    listing = at(customer, service).send("GET", path, headers=signed_in(own.seed, own.id(person))).parse(Listing)
    names = {own.id(name): name for name in FOLDERS}
    seen = {names.get(each.id, str(each.id)) for each in (*listing.documents, *listing.folders)}
    customer.expect(seen >= due, f"{service} no longer shows the {person} {sorted(due - seen)}")
    customer.expect(seen == due, f"{service} still shows the {person} {sorted(seen - due)}")


def _given(customer: Customer) -> tuple[dict[str, Any], Organisation]:
    """A challenge names the kitchen, and the steps that it has been through."""
    given = cast(dict[str, Any], customer.arguments)
    own = Organisation(customer.seed, given.get("kitchen", customer.random.choice(SCHEDULED)))
    return given, own.after(given.get("after", []))


@journey(LIBRARY)
def read(customer: Customer) -> None:
    given, own = _given(customer)
    person = given.get("person", customer.random.choice(["cook", "waiter", "keeper"]))
    _look(customer, own, person)
    for folder in sorted(own.documents_of(person))[:1]:
        reply = customer.send("GET", f"/documents/{own.id(folder)}", headers=signed_in(own.seed, own.id(person)))
        customer.expect(own.mark(folder) in reply.parse(Text).body, "the document is another")


@journey(ACCESS)
def list_folders(customer: Customer) -> None:
    _look(customer, _given(customer)[1], customer.random.choice(["cook", "waiter", "keeper"]), "access")


@journey(ACCESS)
def work_a_shift(customer: Customer) -> None:
    temp, index = next(_shifts)
    own = Organisation(customer.seed, index)
    _change(customer, own, ["join", "bakery", temp])
    try:
        _look(customer, own, temp)
    finally:
        _change(customer, own, ["leave", "bakery", temp])
    _look(customer, own, temp)


@journey(LIBRARY)
def order_pack(customer: Customer) -> None:
    given, own = _given(customer)
    address = customer.facts["to"] = f"inspector-{customer.random.getrandbits(64):x}@council.test"
    headers = {**signed_in(own.seed, own.id("cook")), "Idempotency-Key": address}
    body: JsonValue = {"to": address, "in_seconds": given.get("in_seconds", 2)}
    customer.send("POST", f"/folders/{own.id('recipes')}/packs", body, headers).parse(Identified, 202)
    if not given:  # A challenge knows better what its packs should hold.
        customer.writes[address] = cast(JsonValue, own.pack_of("cook"))


@journey(ACCESS)
def change(customer: Customer) -> None:
    given, own = _given(customer)
    if given["step"][0] == "share":
        _share(customer, own, given["until"])
    else:
        _change(customer, own, given["step"], given.get("until"))


@journey(LIBRARY)
def hang_about(customer: Customer) -> None:
    """Somebody who was removed still has the page open. What it shows them is judged after the handoff."""
    leaver = Organisation(customer.seed, _HAUNTED).id("leaver")
    customer.send("GET", "/documents", headers=signed_in(customer.seed, leaver)).parse(Listing)


@journey(LIBRARY)
def look_around(customer: Customer) -> None:
    """Each of the people, everywhere; twice at the library, which has two instances."""
    given, own = _given(customer)
    for person, service in itertools.product(given["people"], ("library", "library", "access")):
        _look(customer, own, person, service)
    for person in given["people"]:
        headers = signed_in(own.seed, own.id(person))
        for folder in sorted({"recipes", "sheets"} - own.folders_of(person))[:1]:
            status = customer.send("GET", f"/documents/{own.id(folder)}", headers=headers).status
            customer.expect(status == 404, f"the {person} got {status} for the document in {folder}")


@journey(LIBRARY)
def glance(customer: Customer) -> None:
    given, own = _given(customer)
    for person in given["people"]:
        for _ in range(2):
            customer.send("GET", "/documents", headers=signed_in(own.seed, own.id(person))).parse(Listing)


@journey(LIBRARY)
def carry_on(customer: Customer) -> None:
    """While access is down, a regular is served. No fault is in the way, so a few tries are enough."""
    customer.settings = customer.settings.model_copy(update={"attempts": 3})
    read.play(customer)


@journey(LIBRARY)
def pry(customer: Customer) -> None:
    """While access is down, somebody whose rights have changed may be turned away, but not served by the old ones."""
    given, own = _given(customer)
    customer.settings = customer.settings.model_copy(update={"attempts": 1})
    try:
        _look(customer, own, given["person"])
    except NoAnswerError:
        customer.expect(customer.attempts[-1].status == 503, "the library gave no answer")
