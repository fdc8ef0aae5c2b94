"""What a trial is asked to run."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from formats.image import Images
from formats.task import Task
from harness.agents import Agent
from harness.runtimes.protocol import Group


@dataclass(frozen=True)
class Attempt:
    task: Task
    images: Images
    agent: Agent
    seed: int = 0
    timeout: float | None = None
    runtime: str = "local"
    on_stage: Callable[[str], object] = field(default=lambda stage: None)
    work: Callable[[Group], Awaitable[None]] | None = None
    """For the manual agent: the handoff comes when this returns."""
