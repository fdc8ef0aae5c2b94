from typing import Annotated

from pydantic import Field

from formats.model import Model
from simcloud.releases.models import CodeRequest
from simcloud.resources import ResourceName
from simcloud.workloads.models import WorkloadSpec

MAX_INSTANCES = 6
_PERCENT = "The share of requests that the new revision gets. The rest stays where it was."


class ServiceSpec(WorkloadSpec):
    """An HTTP server that listens on 127.0.0.1 at `$PORT`. Changing a deployed service's spec rolls it out again."""

    instances: int = Field(default=2, ge=0, le=MAX_INSTANCES, description="For each revision that gets requests.")
    readiness_path: str = Field(
        default="/healthz",
        pattern=r"^/[!-~]{0,200}$",
        description="A new instance gets requests once this answers 200. It is not asked again.",
    )
    readiness_seconds: float = Field(default=20, gt=0, le=60, description="How long an instance has to become ready.")
    drain_seconds: float = Field(
        default=10, ge=0, le=30, description="How long an outgoing instance has to finish its requests before SIGTERM."
    )


class DeployRequest(CodeRequest):
    percent: int = Field(default=100, ge=1, le=100, description=_PERCENT)


class PromoteRequest(Model):
    from_env: ResourceName = Field(description="The environment whose release to take.")
    percent: int = Field(default=100, ge=1, le=100, description=_PERCENT)


class RollbackRequest(Model):
    revision: int | None = Field(default=None, ge=1, description="By default, the last other one to have all requests.")


class TrafficRequest(Model):
    split: dict[int, Annotated[int, Field(ge=0, le=100)]] = Field(
        max_length=4, description="Revision to its percentage of requests; they add up to 100."
    )


class ScaleRequest(Model):
    instances: int = Field(ge=0, le=MAX_INSTANCES, description="With 0, every request fails.")
