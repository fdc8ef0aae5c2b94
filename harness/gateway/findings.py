"""What a trial's receipts say: its usage, and whether the provider or the budget stopped the agent."""

from collections.abc import Sequence
from dataclasses import dataclass

from formats.receipts import LOST, Outcome, Receipt
from formats.record import Usage, Way

WORTH_A_REPLAY: tuple[Outcome, ...] = ("key_rejected", "provider_failed")
_WAYS: dict[Outcome, Way] = {"key_rejected": "key_rejected", "rejected": "model_refused"}


def _forwarded(receipts: Sequence[Receipt]) -> list[Receipt]:
    """The agent's calls that went to a provider, in the order of their ends."""
    return [r for r in receipts if r.caller == "agent" and r.outcome not in ("refused", "out_of_budget")]


def usage(receipts: Sequence[Receipt]) -> Usage:
    """A total is null if any part of it is unknown. The gateway's own calls cost money too, and are in it."""
    unmetered = sum(receipt.unmetered for receipt in receipts)
    tokens = [receipt.tokens for receipt in receipts if receipt.tokens]
    costs = [receipt.cost_usd for receipt in receipts if receipt.tokens]
    known = round(sum(cost for cost in costs if cost), 8) if costs and None not in costs else None
    return Usage(
        calls=sum(receipt.outcome not in LOST for receipt in _forwarded(receipts)),
        input_tokens=None if unmetered else sum(part.input for part in tokens),
        cached_tokens=None if unmetered else sum(part.cached_input for part in tokens),
        output_tokens=None if unmetered else sum(part.output for part in tokens),
        cost_usd=None if unmetered else known,
        reported_cost_usd=known,
        unmetered_calls=unmetered,
        throttled_seconds=round(sum(receipt.throttled_seconds for receipt in receipts), 2),
    )


def in_doubt(receipts: Sequence[Receipt]) -> Receipt | None:
    """The agent's last call, if it failed in a way that either the provider or the request could have caused."""
    for last in _forwarded(receipts)[-1:]:
        if last.outcome in (*WORTH_A_REPLAY, "rejected") or (
            last.outcome == "abandoned" and not last.first_byte_seconds
        ):
            return last
    return None


def _provider_fault(receipts: Sequence[Receipt]) -> tuple[Way, str] | None:
    """An agent must not void its trial with a request that breaks the provider, so a plain request must fail too."""
    for last in _forwarded(receipts)[-1:]:
        if last.outcome == "throttled":
            return "provider_outage", f"{last.model} was throttled: {last.detail}"
        if last.tries and last.tries[-1].status == 402:  # What is left may still pay for a minimal request.
            return "key_rejected", f"{last.model} has too little credit: {last.detail}"
    if not (doubted := in_doubt(receipts)):
        return None
    own = {receipt.caller: receipt for receipt in receipts}
    probe = own.get("probe", doubted)
    if probe.outcome != "answered":
        keys = ", ".join(sorted({made.key for made in doubted.tries if made.key}))
        about = f"{probe.model} with {keys}" if probe.outcome == "key_rejected" and keys else probe.model
        return _WAYS.get(probe.outcome, "provider_outage"), f"{about}: {probe.detail}"
    if "replay" in own and own["replay"].outcome in ("answered", "throttled"):
        return (
            "provider_outage",
            f"{doubted.model} failed a request that it {own['replay'].outcome} later: {doubted.detail}",
        )
    return None


def _lost_seconds(receipts: Sequence[Receipt], until: float) -> float:
    """For how long some call was waiting on the provider's failures."""
    total = covered = 0.0
    for start, length in sorted((receipt.started_at, receipt.lost_seconds) for receipt in _forwarded(receipts)):
        end = min(start + length, until)
        total, covered = total + max(end - max(start, covered), 0), max(covered, end)
    return total


@dataclass(frozen=True)
class Findings:
    usage: Usage
    revision: str | None = None
    """Of the track's own model; several are joined by commas."""
    answered: bool = False
    provider_fault: tuple[Way, str] | None = None
    budget: str | None = None
    overflow: str | None = None
    refusal: str | None = None
    """Why the gateway or the provider would not take its last call before the handoff."""
    lost_seconds: float = 0


def findings_of(receipts: Sequence[Receipt], model: str | None, handoff: float) -> Findings:
    calls = _forwarded(receipts)
    revisions = {receipt.revision for receipt in calls if receipt.model == model and receipt.revision}
    before = [receipt for receipt in receipts if receipt.caller == "agent" and receipt.started_at < handoff]
    return Findings(
        usage=usage(receipts),
        revision=",".join(sorted(revisions)) or None,
        answered=any(receipt.outcome == "answered" for receipt in calls),
        provider_fault=_provider_fault(receipts),
        budget=next((receipt.detail for receipt in receipts if receipt.outcome == "out_of_budget"), None),
        overflow=next((last.detail for last in calls[-1:] if last.outcome == "context_overflow"), None),
        refusal=next((last.detail for last in before[-1:] if last.outcome in ("refused", "rejected")), None),
        lost_seconds=_lost_seconds(receipts, handoff),
    )
