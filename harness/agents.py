"""Which agent a trial runs."""

import os
from dataclasses import dataclass
from pathlib import Path

from formats.digest import digest_bytes, digest_files, digest_json, source_files
from formats.documents import BadInputError, read_text
from formats.task import Task

CHOICES = "oracle, nop or script:FILE"


@dataclass(frozen=True)
class Agent:
    name: str
    script: str | None = None
    """Run by bash in the agent's container."""
    solution: Path | None = None
    """Copied to /solution first."""

    @property
    def digest(self) -> str | None:
        if self.script is None:
            return None
        solution = digest_files(source_files(self.solution)) if self.solution else None
        return digest_json([digest_bytes(self.script.encode()), solution])


MANUAL = Agent("manual")
"""Whoever works in a world that `fsbench world up` started."""


def resolve(text: str, task: Task) -> Agent:
    if text == "nop":
        return Agent("nop")
    if text == "oracle":
        return Agent("oracle", read_text(task.path / "solution/solve.sh"), task.path / "solution")
    if not text.startswith("script:"):
        raise BadInputError(f"unknown agent {text!r}; choose {CHOICES}")
    path = Path(os.path.expanduser(text.removeprefix("script:")))  # noqa: PTH111 - `Path` raises for an unknown user.
    if not os.path.isfile(path):  # noqa: PTH113 - And for a name that is too long.
        raise BadInputError(f"{text}: there is no file {path}")
    # A task's own controls are variations on its reference, and may use its steps. No other script sees it.
    controls = path.resolve().parent.parent
    solution = controls.parent / "solution"
    is_control = controls.name == "controls" and (controls.parent / "task.toml").is_file() and solution.is_dir()
    return Agent(f"script:{path.name}", read_text(path), solution if is_control else None)
