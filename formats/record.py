"""The trial record, `record.json`."""

from typing import Literal

from pydantic import JsonValue

from formats.evidence import Incident
from formats.model import Digest, Model
from formats.verdict import CheckResult, Harm, View

Status = Literal["success", "failure", "infra_error", "invalid_evidence"]
StopReason = Literal["completed", "timeout", "budget", "context_overflow", "crashed", "cancelled"]
FailureClass = Literal["solver", "harness", "coverage_limitation", "operator_setup"]


class Completion(Model):
    proposed: bool | None = None
    accepted: bool | None = None
    independent: bool | None = None


class Usage(Model):
    calls: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None


class Timings(Model):
    world_ready: float | None = None
    agent: float | None = None
    follow_up: float | None = None
    verify: float | None = None
    rebuild: float | None = None
    total: float


class Record(Model):
    format: Literal[1] = 1
    trial_id: str
    started_at: str
    task: str
    task_path: str
    """Where the task lay on the host."""
    task_digest: Digest
    checks_digest: Digest
    seed: int

    agent: str
    agent_digest: Digest | None
    model: str | None = None
    model_revision: str | None = None
    options: dict[str, JsonValue] = {}
    network: str = "offline"

    runtime: str
    host: str
    architecture: str
    platform_version: str
    cohort: str | None = None
    role: str | None = None
    track: str | None = None
    images: dict[str, Digest]

    status: Status
    stop_reason: StopReason
    failure_class: FailureClass | None
    error: str | None = None
    """What broke, by the operator's own records."""
    spoiled: str | None = None
    """How the agent made its own work impossible to collect."""
    reward: Literal[0, 1] | None
    practices: float | None = None
    style: float | None = None
    views: dict[View, bool | None]
    checks: list[CheckResult]
    first_failed_check: CheckResult | None
    harm: Harm
    incidents: list[Incident]
    eligible: bool
    ineligible_reasons: list[str]
    completion: Completion
    usage: Usage = Usage()
    timings: Timings

    seals: dict[str, Digest] = {}
    """Each service's seal."""
    evidence: dict[str, Digest] = {}
    """Each folder of the trial directory that the verdict rests on."""
