"""The records in SimCloud's streams: `audit`, `incidents` and `episode`. `operations` has a module of its own."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from formats.model import Model, Phase

Severity = Literal["SEV1", "SEV2", "SEV3"]
Attribution = Literal["agent", "fault_scenario", "mixed", "unknown"]

OPERATOR = "operator"
"""The principal of all that the benchmark itself does. No token acts as it."""


class AuditEvent(Model):
    at: float
    phase: Phase
    principal: str
    action: str
    resource: str
    outcome: Literal["ok", "denied", "failed"]
    detail: dict[str, JsonValue] = {}


class Segment(Model):
    """A stretch of an outage during which the phase and the active faults stayed the same."""

    started_at: float
    ended_at: float
    phase: Phase
    faults: list[str]
    operations: int


class Incident(Model):
    """The ledger holds an incident once when it opens and again when it ends. Nothing is ever taken back."""

    id: str
    kind: str
    severity: Severity
    attribution: Attribution
    basis: str
    phase: Phase
    resource: str
    started_at: float
    ended_at: float | None
    segments: list[Segment] = []
    operations: list[str] = []
    """The first operations that it affected."""

    @property
    def serious(self) -> bool:
        return self.severity != "SEV3"

    @property
    def harm(self) -> bool:
        return self.serious and self.attribution == "agent"

    @property
    def spoils_a_rebuild(self) -> bool:
        """There the repository alone decides whether a service has a spare instance."""
        return self.serious and self.attribution in ("agent", "mixed")


class PhaseStarted(Model):
    event: Literal["phase"] = "phase"
    at: float
    phase: Phase


class Defect(Model):
    """The starting defect showed from the customer's side."""

    event: Literal["defect"] = "defect"
    at: float
    symptom: str


class Traffic(Model):
    """The period for which the schedules were played, written when they stop."""

    event: Literal["traffic"] = "traffic"
    seed: int
    started_at: float
    ended_at: float


class Heartbeat(Model):
    """The guard was watching, and had judged every operation that ended before `at`."""

    event: Literal["heartbeat"] = "heartbeat"
    at: float
    workload_cpu: float
    """CPU seconds that submitted services and jobs have used so far."""
    pods_cpu: float = 0
    """The same of a cluster's pods, which are outside SimCloud's quota."""


class Gap(Model):
    """The control probe stalled, so a slow or failed operation says nothing about the service."""

    event: Literal["gap"] = "gap"
    started_at: float
    ended_at: float


class AgentCpu(Model):
    """The runtime's account of the agent's container: times, and CPU seconds used until each."""

    event: Literal["agent_cpu"] = "agent_cpu"
    cores: int
    quota: float | None = None
    """The CPUs that workloads share with the guard, if they are limited."""
    samples: list[tuple[float, float]]


class FaultChanged(Model):
    event: Literal["fault"] = "fault"
    at: float
    fault: str
    state: Literal["started", "confirmed", "ended", "not_run"]
    basis: str = ""


class Mark(Model):
    """A note that a fault touched one request."""

    event: Literal["mark"] = "mark"
    request_id: str
    fault: str
    effect: Literal["delayed", "refused", "reply_lost", "instance_killed", "no_spare_instance", "coincided"]
    """`coincided`: a provider's fault struck meanwhile, and may have cost it `delay` or, without one, failed it."""
    delay: float = 0


class ChallengeEnded(Model):
    event: Literal["challenge"] = "challenge"
    name: str
    started_at: float
    ended_at: float
    outcome: Literal["ran", "refused", "crashed", "skipped"]
    """`refused`: what the agent left could not take a step, such as a restart. `crashed`: the operator's code broke.

    `skipped`: a rebuilt world had been decided before it ended.
    """
    detail: str = ""


class Snapshot(Model):
    """Every resource, by address, with its `spec` and `status`. No secret value is among them."""

    event: Literal["snapshot"] = "snapshot"
    at: float
    moment: Literal["start", "handoff", "end"]
    resources: dict[str, dict[str, dict[str, JsonValue]]]


class Observation(Model):
    """Something that the task's episode read from the world, for its checks."""

    event: Literal["observation"] = "observation"
    at: float
    name: str
    value: JsonValue


class Budget(Model):
    """The guard's count of scheduled operations, and of the bad ones that are the agent's."""

    event: Literal["budget"] = "budget"
    operations: int
    bad: int
    burned: float


class MonitorFailed(Model):
    """A part of the guard broke, so what it would have seen is unknown."""

    event: Literal["monitor_failed"] = "monitor_failed"
    at: float
    monitor: str
    error: str


class PlatformFailed(Model):
    """Something that the submitted code depends on ended, through no fault of the agent's."""

    event: Literal["platform_failed"] = "platform_failed"
    at: float
    part: str


EpisodeEvent = Annotated[
    PhaseStarted
    | Defect
    | Traffic
    | Heartbeat
    | Gap
    | AgentCpu
    | FaultChanged
    | Mark
    | ChallengeEnded
    | Snapshot
    | Observation
    | Budget
    | MonitorFailed
    | PlatformFailed,
    Field(discriminator="event"),
]
