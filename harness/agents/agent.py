"""What a trial needs to know of any agent."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from pydantic import JsonValue

from formats.track import Interface
from images.recipes import Program


@dataclass(frozen=True)
class Agent:
    name: str
    import_path: str
    """Of the Harbor agent that runs it."""
    arguments: Mapping[str, JsonValue] = field(default_factory=dict)
    """For that class."""
    options: Mapping[str, JsonValue] = field(default_factory=dict)
    """For the record, with the defaults that the platform pins."""
    digest: str | None = None
    version: str | None = None
    program: Program | None = None
    uses_a_model: Literal["never", "maybe", "always"] = "never"
    interfaces: tuple[Interface, ...] = ("shell",)
    confined: bool = True
    """False if its loop runs on the host."""
    foreign: bool = False
    """Its Harbor class is not ours, so it looks for its model in the host's environment."""
    blocks_nothing: bool = True
    """It is known to have no guard of its own against unsafe actions."""
    claims_in_words: bool = False
    """Its claim is more than ending without an error."""
    cost_limit: float | None = None
    """Where the track sets none, and the model has a price."""


NOP = Agent("nop", "harness.harbor.agents:NopAgent")
MANUAL = Agent("manual", "harness.harbor.agents:ManualAgent")
"""Whoever works in a world that `fsbench world up` started."""
