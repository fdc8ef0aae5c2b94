"""What an agent did, in a form that can be done again, and how a reproduction compares with its original."""

from typing import Literal

from formats.model import Model


class Step(Model):
    """One of a command and an upload."""

    at: float
    """Seconds from the agent's start. Negative in its set-up."""
    command: str | None = None
    cwd: str | None = None
    timeout: float | None = None
    status: int | None = None
    """Null if it is not known, or the command was cut off."""
    upload: str | None = None
    """A file or folder beside the transcript, which goes to `target`."""
    target: str | None = None


class Transcript(Model):
    format: Literal[1] = 1
    steps: list[Step]


class Divergence(Model):
    kind: Literal["command", "action", "check", "status"]
    what: str
    original: str
    reproduced: str
