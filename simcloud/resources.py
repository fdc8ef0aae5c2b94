"""The shape that every capability has: a kind, its controller and its verbs."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

from pydantic import JsonValue, StringConstraints

from formats.model import Model
from simcloud.kit.errors import NotFoundError

if TYPE_CHECKING:
    from sandbox.confined import Confined
    from simcloud.cloud import Cloud

NAME_PATTERN = r"^[a-z][a-z0-9-]{0,39}$"
ResourceName = Annotated[str, StringConstraints(pattern=NAME_PATTERN)]

NONE = "-"
"""In an address: no environment, for what belongs to the project, or no name, for a whole collection."""


class Address(NamedTuple):
    project: str
    environment: str
    kind: str
    name: str

    def __str__(self) -> str:
        return "/".join(self)

    @property
    def within_project(self) -> str:
        """What policies match."""
        return "/".join(self[1:])

    def sibling(self, kind: str, name: str) -> Address:
        return self._replace(kind=kind, name=name)

    def in_project(self, kind: str, name: str) -> Address:
        return Address(self.project, NONE, kind, name)


class Nothing(Model):
    """The request of a verb that takes no arguments."""


@dataclass(frozen=True)
class Call:
    cloud: Cloud
    principal: Address
    address: Address
    detail: dict[str, JsonValue] = field(default_factory=dict)
    """What the verb wants in the audit log. Requests are never logged whole: they can hold secrets."""


class Controller[S: Model]:
    """Holds one cloud's resources of one kind, and makes the world match their specs."""

    def __init__(self, cloud: Cloud) -> None:
        self.cloud = cloud
        self.specs: dict[Address, S] = {}

    def spec(self, address: Address) -> S:
        if address not in self.specs:
            raise NotFoundError(f"there is no {address.kind} {address.within_project}")
        return self.specs[address]

    async def put(self, call: Call, spec: S) -> None:
        """Runs before the spec is stored; raising leaves the old one."""

    async def delete(self, call: Call) -> None:
        """Runs before the spec is removed; raising keeps it."""

    def status(self, address: Address) -> dict[str, JsonValue]:
        return {}

    def processes(self) -> list[Confined]:
        """Those that run tenants' code or queries."""
        return []

    async def hand_off(self) -> None:
        """End whatever tenants hold or have left running that is not a deployed service."""

    async def close(self) -> None:
        """Stop everything, and report what is still unreported."""


Handler = Callable[[Call, Any], Awaitable[JsonValue]]

Effect = Literal["reads", "audited", "changes"]
"""`changes` is audited too, and excludes other changes of the same resource while it runs."""


@dataclass(frozen=True)
class Verb:
    handler: Handler
    request: type[Model]
    effect: Effect
    target: Literal["existing", "any", "collection"] = "existing"


@dataclass
class Kind:
    """Its summary is the docstring of its spec."""

    name: str
    spec: type[Model]
    controller: type[Controller[Any]]
    scope: Literal["project", "environment"]
    declarative: bool = True
    """Whether it has `put` and `delete`, and so a place in simcloud.yaml."""
    holds_data: bool = False
    """Whether deleting one destroys something that cannot be made again."""
    rights: tuple[str, ...] = ()
    """Actions that are no verb: other kinds' verbs ask for them."""
    verbs: dict[str, Verb] = field(default_factory=dict)

    def verb(
        self, request: type[Model], effect: Effect, target: Literal["existing", "collection"] = "existing"
    ) -> Callable[[Handler], Handler]:
        """Register a function as a verb of its name. Its docstring is the verb's help."""

        def register(handler: Handler) -> Handler:
            self.verbs[handler.__name__] = Verb(handler, request, effect, target)
            return handler

        return register
