"""What each container may use."""

from typing import Annotated, Literal

from pydantic import Field

from formats.image import ImageName
from formats.model import Model

Resource = Literal["cpus", "memory_mb", "processes", "storage_mb"]

Cpus = Annotated[float, Field(ge=0.1, le=1024)]
Megabytes = Annotated[int, Field(ge=64, le=2**22)]
Processes = Annotated[int, Field(ge=32, le=2**20)]
"""Threads count too."""


class DeclaredLimits(Model):
    cpus: Cpus | None = None
    memory_mb: Megabytes | None = None
    processes: Processes | None = None
    storage_mb: Megabytes | None = None


class Limits(Model):
    cpus: float
    memory_mb: int
    processes: int
    storage_mb: int


class AppliedLimits(Limits):
    enforced: list[Resource] = []
    """Read back from the kernel."""
    exhausted: list[Resource] = []


DEFAULTS: dict[ImageName, Limits] = {
    "agent": Limits(cpus=1, memory_mb=4096, processes=512, storage_mb=2048),
    "simcloud": Limits(cpus=2, memory_mb=4096, processes=4096, storage_mb=2048),
    "simsaas": Limits(cpus=1, memory_mb=2048, processes=256, storage_mb=64),
    "verifier": Limits(cpus=2, memory_mb=4096, processes=4096, storage_mb=2048),
}
