"""Messages between SimCloud and the process that plays its customers, one JSON object a line."""

from typing import Literal

from pydantic import JsonValue

from formats.model import Model
from formats.operations import Operation


class Order(Model):
    """SimCloud's instruction. `start` and `stop` govern the schedules; `run` and `load` add arrivals."""

    id: int
    action: Literal["start", "stop", "run", "load"]
    at: float = 0
    """`start`: the schedules' zero. `stop`: every arrival before it is still played."""
    schedule: str = ""
    journey: str = ""
    arguments: list[dict[str, JsonValue]] = []
    """`run`: one operation for each."""
    rate: float = 0
    duration: float = 0


class ControlProbe(Model):
    """A request to the operator's own service. When it is late, the host is slow, not the submitted code."""

    scheduled_at: float
    ended_at: float
    ok: bool


class Done(Model):
    order: int
    error: str | None = None


class Report(Model):
    """The customers' message: exactly one field is set."""

    operation: Operation | None = None
    control: ControlProbe | None = None
    done: Done | None = None
