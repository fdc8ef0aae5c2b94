from typing import cast

from pydantic import JsonValue

from simcloud.resources import Call
from simcloud.workloads.logic import Workloads
from simcloud.workloads.models import LogsRequest, WorkloadSpec


async def logs(call: Call, request: LogsRequest) -> JsonValue:
    """Show what it printed last."""
    workloads = cast(Workloads[WorkloadSpec], call.cloud.controller(call.address.kind))
    return list(workloads.logs[call.address].tail(request.tail))
