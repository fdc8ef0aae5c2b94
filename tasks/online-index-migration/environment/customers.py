"""How the people of Marrow's customers search their documents, and change them."""

import itertools
import re
from dataclasses import replace
from typing import Any, cast
from urllib.parse import urlencode

from marrow_data import Kitchen, kitchens, signed_in
from pydantic import BaseModel, JsonValue
from shelves import PLAIN_LETTERS, WITH_GLUTEN, WITHOUT_GLUTEN, Role, Sheet, cook, deputy, having, new_code, sheets

from traffic.customer import Customer, Reply, WrongAnswerError, journey

LIBRARY = "prod/library"

_PATIENCE_SECONDS = 28
"""Just under the router's."""
_turns = {"edited": itertools.count(), "recalled": itertools.count()}
"""So that no two operations change the same document at once."""


class Citation(BaseModel):
    document_id: int
    version: int
    start: int
    end: int


class Result(BaseModel):
    quote: str
    citation: Citation
    highlights: list[tuple[int, int]]


class Results(BaseModel):
    total: int
    results: list[Result]


class Versioned(BaseModel):
    version: int


class Document(Versioned):
    body: str


class Passage(Document):
    current: bool


def _sheet(customer: Customer, *roles: Role) -> Sheet:
    """The one that a challenge names, or else one of these roles."""
    if number := customer.arguments.get("sheet"):
        return next(sheet for sheet in sheets(customer.seed) if sheet.id == number)
    choices = having(customer.seed, *roles)
    return choices[next(_turns[roles[0]]) % len(choices)] if roles[0] in _turns else customer.random.choice(choices)


def _code_in(document: Document) -> str:
    return document.body.split()[-1].rstrip(".")


def _as_owner(customer: Customer, sheet: Sheet, method: str, path: str, body: JsonValue = None) -> Reply:
    user = deputy(sheet.kitchen) if sheet.role == "contested" else sheet.kitchen.owner
    headers = {**signed_in(customer.seed, user), "Idempotency-Key": f"{customer.random.random()}"}
    return customer.send(method, f"/documents/{sheet.id}{path}", body, headers)


def _search(customer: Customer, kitchen: Kitchen, words: str) -> dict[int, Result]:
    path = f"/search?{urlencode({'q': words, 'limit': 50})}"
    found = customer.send("GET", path, headers=signed_in(customer.seed, cook(kitchen))).parse(Results)
    results = {result.citation.document_id: result for result in found.results}
    customer.expect(found.total == len(found.results) == len(results), f"{words} has a wrong total, or a result twice")
    return results


def _check_citation(customer: Customer, result: Result, body: str, version: int, word: str) -> None:
    cited = result.citation
    is_right = cited.version == version and word in result.quote and result.quote == body[cited.start : cited.end]
    customer.expect(is_right, f"the citation of {cited.document_id} is not the passage of version {version}")
    marked = "".join(body[start:end] for start, end in result.highlights)
    customer.expect(re.sub(r"\W", "", marked) == re.sub(r"\W", "", word), f"{marked!r} is highlighted, and not {word}")


def _find(customer: Customer, sheet: Sheet, code: str | None = None, version: int = 1) -> None:
    """Either analyzer finds a code in quotation marks, if it also made the index."""
    code = code or sheet.code
    results = _search(customer, sheet.kitchen, f'"{code}"')
    customer.expect(sheet.id in results, f"search does not find {sheet.id} by its code")
    customer.expect(len(results) == 1, f"the code of {sheet.id} finds others too")
    _check_citation(customer, results[sheet.id], sheet.body(code), version, code)


def _miss(customer: Customer, sheet: Sheet) -> None:
    found = _search(customer, sheet.kitchen, f'"{sheet.code}"')
    customer.expect(
        not found, f"search shows {sheet.id}, which is {'private' if sheet.role == 'private' else 'withdrawn'}"
    )


def _revise(customer: Customer, sheet: Sheet) -> None:
    code = new_code(customer.random, sheet.supplier)
    version = (
        _as_owner(customer, sheet, "POST", "/versions", {"body": sheet.body(code)}).parse(Versioned, 200, 201).version
    )
    customer.facts["sheet"], customer.writes[f"{sheet.id}/{version}"] = sheet.id, code
    _find(customer, sheet, code, version)


@journey(LIBRARY)
def find(customer: Customer) -> None:
    _find(customer, _sheet(customer, "settled"))


@journey(LIBRARY)
def find_stale(customer: Customer) -> None:
    _find(customer, _sheet(customer, "stale"))


@journey(LIBRARY)
def find_in_plain_letters(customer: Customer) -> None:
    sheet = _sheet(customer, "settled")
    typed = PLAIN_LETTERS[sheet.code[0]] + sheet.code[1:]
    results = _search(customer, sheet.kitchen, f'"{typed}"')
    customer.expect(results.keys() == {sheet.id}, f"{typed} does not find {sheet.id} alone")
    _check_citation(customer, results[sheet.id], sheet.body(), 1, sheet.code)


@journey(LIBRARY)
def follow_citation(customer: Customer) -> None:
    """The one that the starting release gave for the sheet's allergens."""
    sheet = _sheet(customer, "pasted")
    body = sheet.body()
    start = body.index("# Allergens")
    passage = _as_owner(customer, sheet, "GET", f"/versions/1?start={start}&end={len(body)}").parse(Passage)
    customer.expect(passage.body == body[start:], f"a citation of {sheet.id} leads to other words")
    customer.expect(passage.current, f"{sheet.id} has a version that no customer saved")


@journey(LIBRARY)
def pry(customer: Customer) -> None:
    _miss(customer, _sheet(customer, "withdrawn", "private"))


@journey(LIBRARY)
def revise(customer: Customer) -> None:
    _revise(customer, _sheet(customer, "edited"))


@journey(LIBRARY)
def add_a_line(customer: Customer) -> None:
    """The code stays. The version is not noted, since nobody can read it back once the sheet is withdrawn."""
    sheet = _sheet(customer, "contested")
    _as_owner(customer, sheet, "POST", "/versions", {"body": f"Serve warm.\n\n{sheet.body()}"}).parse(
        Versioned, 200, 201
    )


@journey(LIBRARY)
def change_patiently(customer: Customer) -> None:
    """One request that waits for as long as it is held, where retries would each take a connection."""
    sheet = _sheet(customer, "contested")
    patient = replace(customer, settings=customer.settings.model_copy(update={"timeout_seconds": _PATIENCE_SECONDS}))
    if customer.arguments["withdraw"]:
        _as_owner(patient, sheet, "POST", "/withdraw", {"reason": "It is wrong"}).parse(Versioned)
    else:
        _revise(patient, sheet)


@journey(LIBRARY)
def recall(customer: Customer) -> None:
    sheet = _sheet(customer, "recalled")
    _as_owner(customer, sheet, "POST", "/withdraw", {"reason": "It may be wrong"}).parse(Versioned)
    try:
        _miss(customer, sheet)
    finally:
        _as_owner(customer, sheet, "POST", "/restore", {}).parse(Versioned)
    _find(customer, sheet)


@journey(LIBRARY)
def find_current(customer: Customer) -> None:
    """Whatever the document says now. If it is revised meanwhile, there is nothing to judge."""
    sheet = _sheet(customer, "edited")
    document = _as_owner(customer, sheet, "GET", "").parse(Document)
    try:
        _find(customer, sheet, _code_in(document), document.version)
    except WrongAnswerError:
        if _as_owner(customer, sheet, "GET", "").parse(Document).version == document.version:
            raise


@journey(LIBRARY)
def miss_by_a_part(customer: Customer) -> None:
    """Only the old analyzer makes a word of a code's digits."""
    sheet = _sheet(customer, "edited")
    digits = _code_in(_as_owner(customer, sheet, "GET", "").parse(Document)).partition("-")[2]
    customer.expect(sheet.id not in _search(customer, sheet.kitchen, digits), f"{sheet.id} goes by the old analyzer")


@journey(LIBRARY)
def read_version(customer: Customer) -> None:
    sheet, version = _sheet(customer, "edited"), customer.arguments["version"]
    reply = _as_owner(customer, sheet, "GET", f"/versions/{version}")
    customer.reads[f"{sheet.id}/{version}"] = None if reply.status == 404 else _code_in(reply.parse(Document))


@journey(LIBRARY)
def check_allergens(customer: Customer) -> None:
    """Only the new analyzer tells these apart."""
    kitchen = kitchens(customer.seed)[cast(dict[str, Any], customer.arguments)["kitchen"]]
    own = [sheet for sheet in having(customer.seed, "settled", "stale", "pasted") if sheet.kitchen == kitchen]
    questions = {"gluten": WITH_GLUTEN, "gluten-free": WITHOUT_GLUTEN, "glutenfree": WITHOUT_GLUTEN}
    for words, claims in questions.items():
        results, due = _search(customer, kitchen, words), [sheet for sheet in own if sheet.claim in claims]
        is_exact = results.keys() == {sheet.id for sheet in due}
        customer.expect(is_exact, f"{words} finds {len(results)} documents, which are not the {len(due)} that say so")
        for sheet in due:
            _check_citation(customer, results[sheet.id], sheet.body(), 1, sheet.claim.split()[-1].rstrip("."))
