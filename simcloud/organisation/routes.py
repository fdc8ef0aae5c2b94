from datetime import UTC, datetime

from pydantic import JsonValue

from simcloud.organisation import manifests
from simcloud.organisation.logic import Environments, Projects
from simcloud.organisation.models import AuditRequest, EnvironmentSpec, ManifestRequest, ProjectSpec
from simcloud.resources import Call, Kind, Nothing

PROJECT = Kind("project", ProjectSpec, Projects, "project", declarative=False)
ENVIRONMENT = Kind("environment", EnvironmentSpec, Environments, "project")


def _clock(moment: float | None) -> str | None:
    return None if moment is None else datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds")


@PROJECT.verb(ManifestRequest, "reads")
async def plan(call: Call, request: ManifestRequest) -> JsonValue:
    """Show what `apply` would change."""
    return [change.summary() for change in manifests.plan(call, request)[1]]


@PROJECT.verb(ManifestRequest, "changes")
async def apply(call: Call, request: ManifestRequest) -> JsonValue:
    """Make the resources match simcloud.yaml. Each change needs its own permission."""
    return [change.summary() for change in await manifests.apply(call, request)]


@PROJECT.verb(Nothing, "reads")
async def drift(call: Call, _: Nothing) -> JsonValue:
    """Show what was changed by hand since the last `apply`."""
    return [change.summary() for change in manifests.drift(call)]


@PROJECT.verb(AuditRequest, "reads")
async def audit(call: Call, request: AuditRequest) -> JsonValue:
    """Show the latest changes, denials and SQL statements."""
    ours = [event for event in call.cloud.journal.recent_audit if event.resource.startswith(f"{call.address.project}/")]
    return [{"at": _clock(event.at), **event.model_dump(exclude={"at", "phase"})} for event in ours[-request.tail :]]


@PROJECT.verb(Nothing, "reads")
async def incidents(call: Call, _: Nothing) -> JsonValue:
    """Show the incidents, as someone on call sees them."""
    # Attribution and its basis stay with the operator: they name the scenario's faults.
    return [
        {
            **incident.model_dump(include={"id", "kind", "severity", "resource"}),
            "started": _clock(incident.started_at),
            "ended": _clock(incident.ended_at),
        }
        for incident in call.cloud.journal.incidents.values()
        if incident.resource.startswith(f"{call.address.project}/")
    ]
