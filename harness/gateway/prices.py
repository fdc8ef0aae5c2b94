"""What tokens cost, and what is publicly known of a model."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from typing import Any

from pydantic_core import from_json

from formats.receipts import Tokens
from formats.track import Price, Rates

_LIST = "litellm/model_prices_and_context_window_backup.json"
_RATES = {
    "input": "input_cost_per_token",
    "output": "output_cost_per_token",
    "cached_input": "cache_read_input_token_cost",
    "cache_write": "cache_creation_input_token_cost",
}
_LONG_WRITES = ("cache_creation_input_token_cost_above_1hr", "cache_creation_input_token_cost_above_12hr")
_TIER = re.compile(r"input_cost_per_token(_above_(\d+)k_tokens)")
_BEYOND_US = ("off_peak_pricing", "tiered_pricing")


def cost(price: Price, tokens: Tokens) -> float:
    passed = [threshold for threshold in price.above if tokens.input > threshold]
    rates: Rates = price.above[max(passed)] if passed else price
    cached = rates.input if rates.cached_input is None else rates.cached_input
    write = rates.input if rates.cache_write is None else rates.cache_write
    long_write = write if rates.long_cache_write is None else rates.long_cache_write
    millionths = (
        max(tokens.input - tokens.cached_input - tokens.cache_write, 0) * rates.input
        + tokens.cached_input * cached
        + (tokens.cache_write - tokens.long_cache_write) * write
        + tokens.long_cache_write * long_write
        + tokens.output * rates.output
    )
    return millionths / 1e6


@dataclass(frozen=True)
class Listing:
    price: Price | None = None
    context_tokens: int | None = None
    responses_only: bool = False


def list_name() -> str:
    return f"litellm {distribution('litellm').version}"


@cache
def _entries() -> Any:
    """Read as data: importing litellm takes seconds."""
    return from_json(distribution("litellm").locate_file(_LIST).read_text())


def _rates(entry: dict[str, Any], tier: str = "") -> dict[str, Any]:
    keys = [*_RATES.items(), *(("long_cache_write", key) for key in _LONG_WRITES)]
    found = {name: entry.get(key + tier, entry[key]) for name, key in keys if key in entry}
    return {name: round(dollars * 1e6, 8) for name, dollars in found.items()}


def listing(provider: str, model: str) -> Listing:
    """From the list that ships with litellm. A price that depends on the hour is no price."""
    for entry in (_entries().get(name, {}) for name in (f"{provider}/{model}", model)):
        if entry.get("litellm_provider") == provider:
            rates, price = _rates(entry), None
            if {"input", "output"} <= rates.keys() and not any(key in entry for key in _BEYOND_US):
                tiers = [tier for key in entry if (tier := _TIER.fullmatch(key))]
                price = Price(**rates, above={int(tier[2]) * 1000: Rates(**_rates(entry, tier[1])) for tier in tiers})
            return Listing(price, entry.get("max_input_tokens"), entry.get("mode") == "responses")
    return Listing()
