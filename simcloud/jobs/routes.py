from pydantic import JsonValue

from simcloud.jobs.logic import Jobs
from simcloud.jobs.models import JobSpec, RunRequest
from simcloud.resources import Call, Kind, Nothing
from simcloud.workloads.models import LogsRequest
from simcloud.workloads.routes import logs

JOB = Kind("job", JobSpec, Jobs, "environment")
JOB.verb(LogsRequest, "reads")(logs)


@JOB.verb(RunRequest, "changes")
async def run(call: Call, request: RunRequest) -> JsonValue:
    """Run it, wait for its end, and show what it printed."""
    return list(await call.cloud.use(Jobs).run(call, request))


@JOB.verb(Nothing, "audited")
async def cancel(call: Call, _: Nothing) -> JsonValue:
    """Kill the current run."""
    call.cloud.use(Jobs).cancel(call.address)
    return "cancelled"
