"""From bad operations to outages. Each party's are counted apart, so a fault never hides or inflates the agent's."""

from collections.abc import Callable
from dataclasses import dataclass, field

from formats.evidence import Attribution, Incident, Segment
from formats.model import Phase
from formats.world import GuardSettings
from simcloud.journal import Journal
from simcloud.resources import Address

_CITED_OPERATIONS = 20


@dataclass(frozen=True)
class BadOperation:
    id: str
    service: str
    at: float
    """When it was scheduled."""
    ended_at: float
    attribution: Attribution
    basis: str
    phase: Phase


@dataclass
class _Run:
    """Bad operations of one service and one party that follow each other closely."""

    operations: list[BadOperation] = field(default_factory=list)
    quiet_since: float = 0
    incident: str | None = None


class Outages:
    def __init__(
        self, project: str, settings: GuardSettings, journal: Journal, faults_at: Callable[[float], list[str]]
    ) -> None:
        self._project, self._settings, self._journal, self._faults_at = project, settings, journal, faults_at
        self._runs: dict[tuple[str, Attribution], _Run] = {}

    def add(self, bad: BadOperation) -> None:
        run = self._runs.setdefault((bad.service, bad.attribution), _Run())
        run.operations.append(bad)
        run.quiet_since = max(run.quiet_since, bad.ended_at)
        if not run.incident and len(run.operations) >= self._settings.outage_operations:
            run.incident = self._journal.next_incident_id()
            self._report(run, ended=False)

    def advance(self, now: float) -> None:
        """End the runs that have been quiet for long enough."""
        for key, run in list(self._runs.items()):
            if now - run.quiet_since > self._settings.outage_quiet_seconds:
                del self._runs[key]
                if run.incident:
                    self._report(run, ended=True)

    def _report(self, run: _Run, ended: bool) -> None:
        assert run.incident
        operations = sorted(run.operations, key=lambda bad: bad.at)
        first = operations[0]
        environment, service = first.service.split("/")
        incident = Incident(
            id=run.incident,
            kind="outage",
            severity="SEV1" if self._settings.services.get(first.service) == 1 else "SEV2",
            attribution=first.attribution,
            basis=f"{len(operations):,} bad operations; the first: {first.basis}",
            phase=first.phase,
            resource=str(Address(self._project, environment, "service", service)),
            started_at=first.at,
            ended_at=operations[-1].at if ended else None,
            segments=self._segments(operations),
            operations=[bad.id for bad in operations[:_CITED_OPERATIONS]],
        )
        self._journal.report(incident)

    def _segments(self, operations: list[BadOperation]) -> list[Segment]:
        segments: list[Segment] = []
        for bad in operations:
            faults = self._faults_at(bad.at)
            if segments and (segments[-1].phase, segments[-1].faults) == (bad.phase, faults):
                segments[-1] = segments[-1].model_copy(
                    update={"ended_at": bad.at, "operations": segments[-1].operations + 1}
                )
            else:
                segments.append(
                    Segment(started_at=bad.at, ended_at=bad.at, phase=bad.phase, faults=faults, operations=1)
                )
        return segments
