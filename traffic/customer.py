"""One customer on one journey. This is the API that a task's `customers.py` is written against."""

import random
import secrets
import ssl
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import gevent
from locust.contrib.fasthttp import FastHttpSession
from locust.event import EventHook
from pydantic import BaseModel, JsonValue, ValidationError

from formats.documents import explain
from formats.operations import Attempt
from formats.world import AUTHORITY_FILE, STATE, Customers

ROUTER = "http://127.0.0.1:8080"

_BACKOFF_SECONDS = 0.1
_LONGEST_BACKOFF_SECONDS = 0.3


class WrongAnswerError(Exception):
    """The service answered, and the answer is wrong."""


class NoAnswerError(Exception):
    """Every attempt at a request failed."""

    def __init__(self, attempts: list[Attempt]) -> None:
        super().__init__(f"{attempts[-1].route} got {attempts[-1].status or 'no answer'}")
        # Even a 503 may come from the service itself, after it has written something.
        self.may_have_written = not attempts[-1].route.startswith("GET ")


@dataclass(frozen=True)
class Reply:
    route: str
    status: int
    body: bytes
    headers: Sequence[tuple[str, str]] = ()

    def header(self, name: str) -> list[str]:
        """Each of its values."""
        return [value for own, value in self.headers if own.lower() == name.lower()]

    def parse[M: BaseModel](self, model: type[M], *statuses: int) -> M:
        """The body, if the status is one of `statuses` (by default 200) and the body fits `model`."""
        if self.status not in (statuses or (200,)):
            raise WrongAnswerError(f"{self.route} got {self.status}")
        try:
            return model.model_validate_json(self.body, strict=True)
        except ValidationError as error:
            raise WrongAnswerError(f"{self.route}: {explain(error)}") from None


@cache
def _trusting(**_: object) -> ssl.SSLContext:
    return ssl.create_default_context(cafile=STATE / AUTHORITY_FILE)


def attempt(
    base: str, method: str, path: str, json: JsonValue, headers: Mapping[str, str], timeout: float
) -> tuple[Attempt, Reply | None]:
    """One request, on a connection of its own."""
    options: dict[str, Any] = {"network_timeout": timeout * 2, "insecure": False, "ssl_context_factory": _trusting}
    session = FastHttpSession(base, EventHook(), None, **options)  # type: ignore[no-untyped-call]
    request_id, route, started, reply = secrets.token_hex(12), f"{method} {path}", time.time(), None
    with gevent.Timeout(timeout, False):
        sent = {**headers, "X-Request-Id": request_id, "Accept-Encoding": "identity"}
        response = session.request(method, path, json=json, headers=sent, allow_redirects=False)
        if response.status_code:
            received = list(response.headers.items()) if response.headers else []
            reply = Reply(route, response.status_code, bytes(response.content or b""), received)
    ended, status = time.time(), reply.status if reply else None
    session.client.close()
    return Attempt(request_id=request_id, route=route, started_at=started, ended_at=ended, status=status), reply


@dataclass
class Customer:
    seed: int
    """The world's."""
    random: random.Random
    """This operation's own, so that what it does follows from the seed and its place in the schedule."""
    arguments: Mapping[str, JsonValue]
    """From the challenge that asked for it; empty on a schedule."""
    service_url: str
    settings: Customers
    attempts: list[Attempt] = field(default_factory=list)
    facts: dict[str, JsonValue] = field(default_factory=dict)
    attempted: dict[str, JsonValue] = field(default_factory=dict)
    writes: dict[str, JsonValue] = field(default_factory=dict)
    reads: dict[str, JsonValue] = field(default_factory=dict)

    def send(self, method: str, path: str, json: JsonValue = None, headers: Mapping[str, str] | None = None) -> Reply:
        """Send a request, and send the very same again after no answer, 409, 429 or 5xx."""
        made: list[Attempt] = []
        for number in range(self.settings.attempts):
            gevent.sleep(min(_BACKOFF_SECONDS * number, _LONGEST_BACKOFF_SECONDS))
            result, reply = attempt(self.service_url, method, path, json, headers or {}, self.settings.timeout_seconds)
            made.append(result)
            self.attempts.append(result)
            if result.answered and reply:
                return reply
        raise NoAnswerError(made)

    def together(self, *steps: Callable[[], object]) -> None:
        """Take several steps at the same moment. When all have ended, the first error is raised."""
        errors = []

        def guarded(step: Callable[[], object]) -> None:
            try:
                step()
            except Exception as error:
                errors.append(error)

        gevent.joinall([gevent.spawn(guarded, step) for step in steps])
        if errors:
            raise errors[0]

    def expect(self, condition: bool, complaint: str) -> None:
        if not condition:
            raise WrongAnswerError(complaint)


@dataclass(frozen=True)
class Journey:
    service: str
    play: Callable[[Customer], None]
    url: str | None = None


def journey(service: str, url: str | None = None) -> Callable[[Callable[[Customer], None]], Journey]:
    """Make a function a journey through `environment/service`, under the function's name.

    With a `url` such as `https://shop.test`, the customer comes by the world's DNS, and checks the certificate.
    """
    return lambda play: Journey(service, play, url)
