"""A provider's accounts, and what most of their APIs share: keys, ids, idempotency keys and pages."""

import random
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Annotated, Protocol

from aiohttp import web
from pydantic import Field, JsonValue, StringConstraints

from formats.model import Model, Name
from formats.shelf import Counts, Shelf
from simcloud.kit.errors import ConflictError, InvalidError, NotFoundError, UnauthenticatedError

Short = Annotated[str, StringConstraints(min_length=1, max_length=200)]
Metadata = Annotated[dict[Short, Short], Field(max_length=20)]
Document = dict[str, JsonValue]

_KEY_LENGTH = 255


class ForAccount(Model):
    """An operator's command."""

    account: Name


class Page(Model):
    """Each further field of a subclass is a filter on the entries' field of that name."""

    limit: int = Field(default=100, ge=1, le=1000)
    starting_after: str | None = None


class Entry(Protocol):
    @property
    def id(self) -> str: ...


def bearer(request: web.Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token if scheme.lower() == "bearer" else scheme


class Accounts[A]:
    def __init__(self, key_prefix: str) -> None:
        self._by_name: dict[str, A] = {}
        self._names_by_key: dict[str, str] = {}
        self._key_prefix = key_prefix

    def __iter__(self) -> Iterator[A]:
        return iter(self._by_name.values())

    def __getitem__(self, name: str) -> A:
        return found(self._by_name, name, "account")

    def open(self, name: str, account: A) -> str:
        """Returns its API key."""
        if name in self._by_name:
            raise ConflictError(f"the account {name} is open already")
        key = f"{self._key_prefix}_{secrets.token_hex(20)}"
        self._by_name[name], self._names_by_key[key] = account, name
        return key

    def name_of(self, request: web.Request) -> str | None:
        return self._names_by_key.get(bearer(request))

    def of(self, request: web.Request) -> A:
        if (name := self.name_of(request)) is None:
            raise UnauthenticatedError("send an account's API key as `Authorization: Bearer KEY`")
        return self._by_name[name]


class Ids:
    """They do not depend on how requests interleave, so a replay finds the same thing under the same id."""

    def __init__(self, seed: int, account: str) -> None:
        self._seed = f"{seed}/{account}"
        self._issued = Counts()

    def new(self, prefix: str, subject: str) -> str:
        chance = random.Random(f"{self._seed}/{subject}/{self._issued.add(subject)}")
        return f"{prefix}_{chance.getrandbits(64):016x}"


class Idempotency:
    """A key is remembered for good, but only by a request that worked."""

    def __init__(self) -> None:
        self._replies = Shelf[tuple[Model, Document]]()

    def answer(self, request: web.Request, fields: Model, act: Callable[[], Document], status: int) -> web.Response:
        key = request.headers.get("Idempotency-Key")
        if key is not None and not 0 < len(key) <= _KEY_LENGTH:
            raise InvalidError(f"Idempotency-Key: from 1 to {_KEY_LENGTH} characters")
        replayed = self._replies.get(key) if key else None
        first, reply = replayed or (fields, act())
        if first != fields:
            raise ConflictError("this Idempotency-Key was first used with a different request")
        if key and not replayed:
            self._replies[key] = first, reply
        return web.json_response(reply, status=status, headers={"Idempotent-Replayed": str(bool(replayed)).lower()})


def found[E](entries: Mapping[str, E], key: str, noun: str) -> E:
    if key not in entries:
        raise NotFoundError(f"there is no {noun} {key[:200]}")
    return entries[key]


def shown(entry: Model) -> Document:
    return entry.model_dump(mode="json", exclude={"account"})


def page_of[E: Entry](entries: Iterable[E], page: Page, show: Callable[[E], Document]) -> Document:
    """Oldest first, so that new entries never shift a page."""
    remaining = iter(entries)
    if page.starting_after and not any(entry.id == page.starting_after for entry in remaining):
        raise InvalidError(f"starting_after: there is no {page.starting_after}")
    return _filled(remaining, page, show)


def shelved_page_of[E](shelf: Shelf[E], group: str | None, page: Page, show: Callable[[E], Document]) -> Document:
    """The same, at a cost that does not grow with the entries before the page or outside the group."""
    if page.starting_after and page.starting_after not in shelf:
        raise InvalidError(f"starting_after: there is no {page.starting_after}")
    return _filled(shelf.listed(group, page.starting_after), page, show)


def _filled[E](remaining: Iterator[E], page: Page, show: Callable[[E], Document]) -> Document:
    wanted = page.model_dump(exclude=set(Page.model_fields), exclude_none=True).items()
    data: list[JsonValue] = []
    for entry in remaining:
        if all(getattr(entry, field, None) == value for field, value in wanted):
            if len(data) == page.limit:
                return {"data": data, "has_more": True}
            data.append(show(entry))
    return {"data": data, "has_more": False}
