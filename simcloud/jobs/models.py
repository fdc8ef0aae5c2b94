from pydantic import Field

from simcloud.releases.models import CodeRequest
from simcloud.workloads.models import Text, WorkloadSpec


class JobSpec(WorkloadSpec):
    """A command that runs to its end when asked, one run at a time."""

    timeout_seconds: float = Field(default=300, gt=0, le=3600, description="A run is killed after this long.")


class RunRequest(CodeRequest):
    args: list[Text] = Field(default=[], max_length=20, description="Added to the command.")
