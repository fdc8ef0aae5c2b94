"""The gateway's streams: `calls` and `connections`. Neither holds an answer or a key."""

from typing import Literal

from formats.model import Model
from formats.track import Api

Outcome = Literal[
    "answered",
    "refused",  # By the gateway: no token, another model, or something that cannot be metered.
    "out_of_budget",
    "rejected",  # By the provider, as a bad request.
    "context_overflow",
    "key_rejected",
    "throttled",
    "provider_failed",  # An error, silence, or an answer that broke off.
    "abandoned",  # Still open some time after the handoff.
]

LOST: tuple[Outcome, ...] = ("key_rejected", "throttled", "provider_failed")
"""The provider gave no answer, so the call is not counted against the agent's calls."""


class Tokens(Model):
    """As the provider reported them. `input` includes what was read from its cache or written to it."""

    input: int
    output: int
    cached_input: int = 0
    cache_write: int = 0
    long_cache_write: int = 0
    """A part of `cache_write`."""


class Try(Model):
    key: str | None
    """The variable that held the key, and its place there."""
    started_at: float
    seconds: float
    status: int | None
    outcome: Outcome
    retry_after: float | None = None


class Receipt(Model):
    number: int
    caller: Literal["agent", "probe", "replay"] = "agent"
    """The gateway's own calls find out whether the provider or the request caused the agent's last failure."""
    started_at: float
    ended_at: float
    api: Api
    model: str | None = None
    revision: str | None = None
    """The model, as the provider's answer named it."""
    fingerprint: str | None = None
    stream: bool = False
    outcome: Outcome
    detail: str = ""
    tokens: Tokens | None = None
    unmetered: bool = False
    """The provider may have billed tokens that it did not report."""
    cost_usd: float | None = None
    """Of `tokens`."""
    charged_tokens: int = 0
    charged_usd: float = 0
    """What the budget was charged: the reported usage, and an estimate of the unreported."""
    first_byte_seconds: float | None = None
    throttled_seconds: float = 0
    lost_seconds: float = 0
    """Spent on throttling, and on the failed tries before one that the provider took."""
    tries: list[Try] = []


class Connection(Model):
    """Written when it is opened or refused."""

    at: float
    host: str
    port: int
    allowed: bool
    address: str | None = None
    detail: str = ""
