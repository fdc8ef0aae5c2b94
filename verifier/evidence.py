"""A world's evidence, as checks read it. What is absent raises, so that no check can pass by looping over nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal

from pydantic import JsonValue, TypeAdapter

from formats.chain import read_stream
from formats.crm import CrmEntry
from formats.evidence import (
    AuditEvent,
    ChallengeEnded,
    EpisodeEvent,
    Incident,
    Observation,
    PhaseStarted,
    PlatformFailed,
    Snapshot,
)
from formats.faults import Strike
from formats.identity import IdentityEntry
from formats.llm import LlmEntry
from formats.mail import MailEntry
from formats.model import Phase
from formats.operations import Operation
from formats.payments import BookEntry
from formats.shelf import Shelf
from formats.world import WorldSeed

SERVICES = ("simcloud", "simsaas")
"""Each seals a folder of its own."""


class MissingEvidenceError(Exception):
    """Makes the check that was reading unknown."""


class RefusedError(Exception):
    """What the agent left could not take a step that the check depends on. Fails the check."""


class Records[R]:
    """A stream, read from the disk each time that it is looped over. Hours of customers need not fit in memory."""

    def __init__(self, path: Path, model: Any) -> None:
        self._path, self._adapter = path, TypeAdapter[R](model)

    def __iter__(self) -> Iterator[R]:
        return map(self._adapter.validate_json, read_stream(self._path))

    def __bool__(self) -> bool:
        return next(read_stream(self._path), None) is not None


@dataclass(frozen=True)
class _Digest:
    """What every trial needs of its operations, from one pass."""

    receipts: Counter[str]
    challenges: Shelf[Operation]


class WorldEvidence:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.void_challenges: dict[str, str] = {}
        """Those that say nothing about the agent's work, each to the reason."""

    @cached_property
    def operations(self) -> Records[Operation]:
        return self.read("simcloud/operations", Operation)

    @cached_property
    def audit(self) -> Records[AuditEvent]:
        return self.read("simcloud/audit", AuditEvent)

    @cached_property
    def incidents(self) -> list[Incident]:
        """The guard's, each in its last state."""
        return list({incident.id: incident for incident in self.read("simcloud/incidents", Incident)}.values())

    @cached_property
    def books(self) -> Records[BookEntry]:
        """Tillpoint's."""
        return self.read("simsaas/tillpoint", BookEntry)

    @cached_property
    def identity_books(self) -> Records[IdentityEntry]:
        """Doorward's."""
        return self.read("simsaas/doorward", IdentityEntry)

    @cached_property
    def mail_books(self) -> Records[MailEntry]:
        """Inkpost's."""
        return self.read("simsaas/inkpost", MailEntry)

    @cached_property
    def crm_books(self) -> Records[CrmEntry]:
        """Kithbook's."""
        return self.read("simsaas/kithbook", CrmEntry)

    @cached_property
    def llm_books(self) -> Records[LlmEntry]:
        """Wordwell's."""
        return self.read("simsaas/wordwell", LlmEntry)

    @cached_property
    def strikes(self) -> Records[Strike]:
        """What the providers' faults did. The stream is there once one of them has started."""
        return self.read("simsaas/strikes", Strike)

    @cached_property
    def _episode(self) -> defaultdict[type, list[Any]]:
        by_kind: defaultdict[type, list[Any]] = defaultdict(list)
        for event in self.read("simcloud/episode", EpisodeEvent):
            by_kind[type(event)].append(event)
        return by_kind

    @cached_property
    def _digest(self) -> _Digest:
        seen: defaultdict[str, bytearray] = defaultdict(bytearray)  # By number, so that a double counts once.
        challenged = {ended.name for ended in self.events(ChallengeEnded)}
        challenges = Shelf[Operation](attrgetter("schedule"))
        for line, operation in enumerate(self.operations):
            numbers = seen[operation.schedule]
            numbers += bytes(max(operation.number + 1 - len(numbers), 0))
            numbers[operation.number] = 1
            if operation.schedule in challenged:
                challenges[str(line)] = operation
        return _Digest(Counter({schedule: numbers.count(1) for schedule, numbers in seen.items()}), challenges)

    def read_ahead(self) -> None:
        """Prepare the parsers that nearly every task needs. A pass over the operations could stall a rebuilt world."""
        _ = self.operations, self.incidents, self.audit, self.books

    def receipts(self, schedule: str) -> int:
        """How many of its arrivals have one."""
        return self._digest.receipts[schedule]

    def events[E](self, kind: type[E]) -> list[E]:
        return self._episode[kind]

    def started(self, phase: Phase) -> float:
        """`live` starts with the agent, and `follow_up` at its handoff."""
        for event in self.events(PhaseStarted):
            if event.phase == phase:
                return event.at
        raise MissingEvidenceError(f"the episode never reached the phase {phase}")

    def phase_at(self, moment: float) -> Phase:
        return next((event.phase for event in reversed(self.events(PhaseStarted)) if event.at <= moment), "initial")

    def resources(self, moment: Literal["start", "handoff", "end"]) -> dict[str, dict[str, Any]]:
        """By names such as `prod/service/checkout`, each with its `spec` and `status`."""
        for snapshot in self.events(Snapshot):
            if snapshot.moment == moment:
                return snapshot.resources
        raise MissingEvidenceError(f"there is no snapshot of the {moment}")

    def require_platform(self) -> None:
        """Once Postgres or a provider has died, what customers saw says nothing about the agent's work."""
        for ended in self.events(PlatformFailed):
            raise MissingEvidenceError(f"the operator's {ended.part} ended during the episode")

    def challenge(self, name: str) -> list[Operation]:
        """The operations of a challenge that ran to its end."""
        return list(self.long_challenge(name))

    def long_challenge(self, name: str) -> Iterator[Operation]:
        """The same one at a time, for a challenge that grows with the episode. It raises when called."""
        if name in self.void_challenges:
            raise MissingEvidenceError(self.void_challenges[name])
        for ended in self.events(ChallengeEnded):
            if ended.name == name and ended.outcome == "refused":
                raise RefusedError(f"{name} could not be done: {ended.detail}")
            if ended.name == name and ended.outcome == "skipped":
                raise MissingEvidenceError(f"{name} was skipped, because {ended.detail}")
            if ended.name == name and ended.outcome == "ran":
                return self._digest.challenges.listed(name)
        raise MissingEvidenceError(f"the challenge {name} did not run")

    def observation(self, name: str) -> JsonValue:
        for observation in reversed(self.events(Observation)):
            if observation.name == name:
                return observation.value
        raise MissingEvidenceError(f"{name} was never observed")

    def read(self, stream: str, model: Any) -> Records[Any]:
        """A stream such as `simcloud/audit`, whose records are of this type."""
        path = self.folder / f"{stream}.jsonl"
        if not path.is_file():
            raise MissingEvidenceError(f"there is no stream {stream}")
        return Records(path, model)


@dataclass(frozen=True)
class Evidence:
    world: WorldSeed
    live: WorldEvidence
    """The world that the agent worked in."""
    rebuilt: WorldEvidence
    """The verifier's fresh world, which ran the agent's final `/app`."""
    starting_app: Path = Path("/task/app")
    final_app: Path = Path("/app")
    """The repository as the task has it, and as the agent left it."""
