"""A manifest: which trials make up a cohort, and the limits under which they run."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, model_validator

from formats.digest import digest_json
from formats.hosts import HostPattern
from formats.model import Model, Name
from formats.track import Budget, Network, Track

MAX_SLOTS = 1_000_000
MAX_TRACKS = 100
"""Before factorials."""

Role = Literal["development", "selection", "reporting"]
Factorial = dict[str, Annotated[list[JsonValue], Field(min_length=2, max_length=16)]]
"""A key of a track or an option of its agent, to its levels."""
Seed = Annotated[int, Field(ge=0, le=2**53)]
Count = Annotated[int, Field(ge=1, le=100_000)]


class CohortTrack(Track):
    name: Name
    factorial: Factorial = {}


class CohortBudget(Model):
    cost_usd: float | None = Field(default=None, gt=0)
    """For all attempts together."""
    trial: Budget = Budget()
    """Where a track sets none."""


class Manifest(Model):
    format: Literal[1] = 1
    name: Name
    role: Role
    tasks: list[str] = Field(min_length=1, max_length=10_000)
    attempts: Count | None = None
    seeds: list[Seed] | None = Field(default=None, min_length=1)
    tracks: list[CohortTrack] = Field(min_length=1, max_length=MAX_TRACKS)
    factorial: Factorial = {}
    runtime: Literal["local", "docker", "kubernetes"] | None = None
    network: Network = "offline"
    allow_hosts: list[HostPattern] = []
    budget: CohortBudget = CohortBudget()
    provider_concurrency: dict[str, Count] = {}
    replacements: int = Field(default=2, ge=0, le=100)
    selected_by: list[Name] = []
    """The cohorts that chose its tasks."""

    @model_validator(mode="before")
    @classmethod
    def _tracks_inherit_the_network(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("network") == "online" and isinstance(given.get("tracks"), list):
            tracks = [{"network": "online", **each} if isinstance(each, dict) else each for each in given["tracks"]]
            return {**given, "tracks": tracks}
        return given

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        if not (self.attempts or self.seeds):
            raise ValueError("give attempts, or a seed for each")
        if self.seeds and self.attempts not in (None, len(self.seeds)):
            raise ValueError(f"there are {self.attempts} attempts and {len(self.seeds)} seeds")
        if self.seeds and len(set(self.seeds)) < len(self.seeds):
            raise ValueError("seeds: one is repeated")
        return self

    @property
    def each_seed(self) -> list[int]:
        """One for each attempt, the same for every track. By default they follow from the cohort's name."""
        first = int(digest_json(self.name)[7:15], 16)
        return self.seeds or list(range(first, first + (self.attempts or 0)))
