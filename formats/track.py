"""A track: an agent, its models, and the conditions that it works under."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, StringConstraints, model_validator

from formats.hosts import HostPattern
from formats.model import Model, Name

Api = Literal["chat", "responses", "messages"]
"""OpenAI's chat completions and responses, and Anthropic's messages."""

Network = Literal["offline", "online"]
Interface = Literal["shell", "mcp-stdio", "mcp-http", "browser", "images"]
"""A way of working that a task can need and an agent can lack."""

Variable = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
_HeaderName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]+$")]
_Dollars = Annotated[float, Field(ge=0)]


class Rates(Model):
    """US dollars for a million tokens. A cache rate that is left out is the rate before it."""

    input: _Dollars
    output: _Dollars
    cached_input: _Dollars | None = None
    cache_write: _Dollars | None = None
    long_cache_write: _Dollars | None = None


class Price(Rates):
    above: dict[int, Rates] = {}
    """The rates of a whole call whose input has more tokens than the key."""


class ModelSettings(Model):
    base_url: str | None = None
    api: Api | None = None
    """What the agent is told to speak. By default the provider's own."""
    key_variables: list[Variable] = []
    price: Price | None = None
    headers: dict[_HeaderName, str] = {}
    """`${VARIABLE}` in a value is taken from the environment."""
    sampling: dict[str, JsonValue] = {}
    """Set in every request, over what the agent sent. Null removes a key."""
    context_tokens: int | None = Field(default=None, gt=0)
    timeout_seconds: float = Field(default=600, gt=0, le=3600)
    """The longest silence of the provider."""
    attempts: int = Field(default=6, ge=1, le=10)


class Budget(Model):
    """For one trial. Null is no limit, but `seconds` is then the task's."""

    calls: int | None = Field(default=None, gt=0)
    tokens: int | None = Field(default=None, gt=0)
    cost_usd: float | None = Field(default=None, gt=0)
    seconds: float | None = Field(default=None, gt=0)


class Track(Model):
    name: Name | None = None
    agent: str
    model: str | None = None
    """PROVIDER/MODEL."""
    models: dict[str, ModelSettings] = {}
    """The settings of `model`, and any further models that the agent may call."""
    options: dict[str, JsonValue] = {}
    budget: Budget = Budget()
    network: Network = "offline"
    allow_hosts: list[HostPattern] = []
    deny_hosts: list[HostPattern] | None = None
    """In place of the built-in list."""
    verified_completion: bool = False

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        if self.models and not self.model:
            raise ValueError("models need a model: the one that the agent is told to use")
        if self.allow_hosts and self.network == "offline":
            raise ValueError("allowed hosts need --network online")
        return self

    def beside(self, file: Path) -> Self:
        """With the agent's file, if it has one, taken from where the track's own file lies."""
        kind, _, path = self.agent.partition(":")
        if kind not in ("script", "profile") or path.startswith("~"):
            return self
        return self.model_copy(update={"agent": f"{kind}:{file.parent / path}"})
