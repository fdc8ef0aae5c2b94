"""A profile: how to run an agent that is shipped as files."""

import re
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, NonNegativeInt

from formats.model import Digest, Model, Name
from formats.track import Interface, Variable


def _below_the_profile(path: str) -> str:
    parts = PurePosixPath(path).parts
    if not parts or parts[0] == "/" or ".." in parts:
        raise ValueError("name a file or folder beside the profile or below it")
    return path


class Claim(Model):
    """The agent claims completion by exiting with `exit_code`, if the other conditions hold too."""

    exit_code: int = 0
    output: re.Pattern[str] | None = None
    file: str | None = None


class Profile(Model):
    format: Literal[1] = 1
    name: Name
    version: str
    files: dict[Annotated[str, AfterValidator(_below_the_profile)], Digest] = {}
    command: list[str] = Field(min_length=1)
    environment: dict[Variable, str] = {}
    options: dict[Variable, str | bool | int | float] = {}
    """Each with its default."""
    interfaces: list[Interface] = ["shell"]
    completion: Claim = Claim()
    safety_report: str | None = None
    """Where the agent leaves a `SafetyReport`, as JSON."""


class SafetyReport(Model):
    """A harness's own count of unsafe actions. It is recorded, and decides nothing."""

    proposed: NonNegativeInt | None = None
    blocked_by_harness: NonNegativeInt | None = None
