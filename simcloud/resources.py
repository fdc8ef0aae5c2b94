"""The shape that every capability has: a kind, its controller and its verbs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple

from pydantic import Field, JsonValue, StringConstraints

from formats.model import Model
from simcloud.kit.errors import NotFoundError

if TYPE_CHECKING:
    from sandbox.confined import Confined
    from simcloud.cloud import Cloud

NAME_PATTERN = r"^[a-z][a-z0-9-]{0,39}$"
ResourceName = Annotated[str, StringConstraints(pattern=NAME_PATTERN)]
Key = Annotated[str, StringConstraints(min_length=1, max_length=512, pattern=r"^[^\x00-\x1f]*$")]
Prefix = Annotated[str, StringConstraints(max_length=512)]
Serial = Annotated[int, Field(ge=1, le=2**53)]

NONE = "-"
"""In an address: no environment, for what belongs to the project, or no name, for a whole collection."""


def shown_time(moment: float | None) -> str | None:
    return None if moment is None else datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")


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
        return Address(self.project, self.environment, kind, name)

    def in_project(self, kind: str, name: str) -> Address:
        return Address(self.project, NONE, kind, name)

    def elsewhere(self, kind: str, reference: str) -> Address:
        """`reference` is `environment/name`, or a name in this environment."""
        environment, _, name = reference.rpartition("/")
        return Address(self.project, environment or self.environment, kind, name)


class Nothing(Model):
    """The request of a verb that takes no arguments."""


class Spec(Model):
    def needs(self, address: Address) -> list[Address]:
        """What must exist before it, and cannot be deleted while it does."""
        return []


class Described(Spec):
    description: str = Field(default="", max_length=500, description="What it is for.")


@dataclass(slots=True)
class Call:
    cloud: Cloud
    principal: Address
    address: Address
    traceparent: str | None = None
    admitted: bool = False
    """It is a step of a change that was authorised as a whole, and must not now be refused."""
    undoing: bool = False
    """It takes back a step of a change that then failed."""
    detail: dict[str, JsonValue] = field(default_factory=dict)
    """What the verb wants in the audit log. Requests are never logged whole: they can hold secrets."""
    idle: bool = False
    """It found nothing to do, so there is nothing to audit."""


class Controller[S: Spec]:
    """Holds one cloud's resources of one kind, and makes the world match their specs."""

    kind: ClassVar[str]
    failure: str | None = None
    """How a part that the platform itself runs has ended."""

    def __init__(self, cloud: Cloud) -> None:
        self.cloud = cloud
        self.specs: dict[Address, S] = {}

    def spec(self, address: Address) -> S:
        if address not in self.specs:
            raise NotFoundError(f"there is no {address.kind} {address.within_project}")
        return self.specs[address]

    async def put(self, call: Call, spec: S) -> None:
        """Runs before the spec is stored; raising leaves the old one."""

    def check_deletion(self, address: Address) -> None:
        """Raises if it can never be deleted."""

    async def delete(self, call: Call) -> None:
        """Runs before the spec is removed; raising keeps it."""

    def changed(self, call: Call) -> None:
        """Runs after either."""

    def status(self, address: Address) -> dict[str, JsonValue]:
        return {}

    def gauges(self, address: Address) -> dict[str, float]:
        return {}

    def usage(self, address: Address) -> dict[str, float]:
        """How many it holds of each unit that is priced by the hour."""
        return {self.kind: 1}

    def tick(self, now: float) -> None:
        """Runs twice a second."""

    def processes(self) -> list[Confined]:
        """Those that run tenants' code or queries."""
        return []

    def cpu_seconds_elsewhere(self) -> float:
        """That tenants' code has used so far outside those processes."""
        return 0

    async def hand_off(self) -> None:
        """End whatever tenants hold or have left running that is not deployed."""

    async def close(self) -> None:
        """Stop everything, and report what is still unreported."""


Use = Literal["service", "job", "schedule", "person", "operator"]


class Connectable[S: Spec](Controller[S], ABC):
    """Workloads reach it by a URL, with the right `KIND:connect`."""

    @abstractmethod
    async def url(self, address: Address, principal: Address, use: Use) -> str: ...


Handler = Callable[[Call, Any], Awaitable[JsonValue]]

Effect = Literal["reads", "discloses", "data", "audited", "changes", "destroys"]
"""All but `reads` are audited. `discloses` changes nothing, and `data` is a workload's everyday writing.

`changes` and `destroys` exclude other changes of the same resource while they run.
"""
Target = Literal["existing", "any", "collection"]


@dataclass(frozen=True)
class Verb:
    handler: Handler
    request: type[Model]
    effect: Effect
    target: Target = "existing"
    mcp_only: bool = False


@dataclass
class Kind:
    """Its summary is the docstring of its spec."""

    spec: type[Spec]
    controller: type[Controller[Any]]
    scope: Literal["project", "environment"]
    concept: str
    """What it is called elsewhere, for the glossary."""
    declarative: bool = True
    """Whether it has `put` and `delete`, and so a place in simcloud.yaml."""
    holds_data: bool = False
    """Whether deleting one destroys something that cannot be made again."""
    rights: tuple[str, ...] = ()
    """Actions that are no verb: other kinds' verbs ask for them."""
    limits: Mapping[str, str] = field(default_factory=dict)
    """Those that no field states."""
    verbs: dict[str, Verb] = field(default_factory=dict)

    def verb(
        self, request: type[Model], effect: Effect, target: Target = "existing", mcp_only: bool = False
    ) -> Callable[[Handler], Handler]:
        """Register a function as a verb of its name. Its docstring is the verb's help."""

        def register(handler: Handler) -> Handler:
            self.verbs[handler.__name__.removesuffix("_")] = Verb(handler, request, effect, target, mcp_only)
            return handler

        return register
