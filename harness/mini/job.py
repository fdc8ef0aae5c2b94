"""What the harness asks of the driver, and how the driver answers."""

from pathlib import Path

from pydantic import BaseModel

TRAJECTORY = Path("/logs/agent/mini-swe-agent.trajectory.json")
EXIT_STATUSES = {"Submitted": 0, "LimitsExceeded": 10, "TimeExceeded": 11, "RepeatedFormatError": 12}


class Job(BaseModel):
    instruction: str
    feedback: str | None
    """Go on from the stored trajectory, whose claim was rejected for this reason."""
    model: str
    responses: bool
    context_tokens: int
    seconds: float
    step_limit: int
    command_timeout: int
    tool_calls: bool
