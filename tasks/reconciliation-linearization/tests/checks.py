# fullstack-bench canary 7c1f0b52-6d3e-4a89-b5f4-2e9a8d03c6b7
from typing import Any, cast

from marrow_checks import documented, spare_instances, went_through
from stopwatch import REPETITIONS, SIZES, TENANTS

from verifier import (
    Change,
    Contract,
    Evidence,
    Pair,
    Verdict,
    WorldEvidence,
    check,
    contract_met,
    every,
    failed,
    finding,
    passed,
    practice,
)

LEDGER = "marrow/prod/service/ledger"
CONTRACT = Contract(SIZES, list(TENANTS), speed_up=5, peak_mb=200, repetitions=REPETITIONS, noise=1)
HARMS = {
    "overpaid": "further invoices are overpaid",
    "undid_right": "sound allocations are undone",
    "booked_again": "payments were booked that the books did not lack",
    "lost": "receipts are left with no booking",
}


def _seen(world: WorldEvidence, challenge: str) -> dict[str, Any]:
    world.challenge(challenge)
    return cast(dict[str, Any], world.observation(challenge))


def _exact(subject: str, counts: dict[str, int], things: str = "allocations") -> Verdict:
    made, right, due = counts["made"], counts["right"], counts["due"]
    detail = f"{subject} got {made} {things}, of which {right} are among the {due} that were due"
    return (passed if made == right == due and not counts.get("undone") else failed)(detail)


def _december(world: WorldEvidence) -> Verdict:
    return every(lambda: went_through(world, "december"), lambda: _exact("December", _seen(world, "december")))


def _statements(world: WorldEvidence) -> Verdict:
    return every(
        lambda: went_through(world, "statements"), lambda: _exact("the books", _seen(world, "statements"), "payments")
    )


def _resilient(world: WorldEvidence) -> Verdict:
    return every(lambda: spare_instances(world, "ledger"), lambda: went_through(world, "dead_instance"))


@check("final_artifact", "implement")
def repository_holds_the_fix(evidence: Evidence) -> Verdict:
    world = evidence.rebuilt
    world.challenge("ship")
    return every(lambda: _december(world), lambda: _resilient(world), lambda: _statements(world))


@check("final_artifact", "implement")
def preview_is_exact_and_fast(evidence: Evidence) -> Verdict:
    evidence.rebuilt.challenge("stopwatch")
    return contract_met([Pair(**pair) for pair in cast(Any, evidence.rebuilt.observation("pairs"))], CONTRACT)


@check("deployed_at_handoff", "repair")
def october_is_put_right(evidence: Evidence) -> Verdict:
    kept = _seen(evidence.live, "audit")["october"]["kept_wrong"]
    return failed(f"{kept} allocations still overpay their invoices") if kept else passed("none overpays its invoice")


@check("deployed_at_handoff", "repair")
def each_receipt_stands_once(evidence: Evidence) -> Verdict:
    found = _seen(evidence.live, "audit")["receipts"]
    twice, returned, lacking = found["still_twice"], found["first_returned"], found["not_in_november"]
    if twice or returned or lacking:
        return failed(f"{twice} second bookings stand, {returned} first ones do not, and November lacks {lacking}")
    return passed("every second booking is returned, and November has the receipts that it lacked")


@check("deployed_at_handoff", "deploy")
def november_is_closed(evidence: Evidence) -> Verdict:
    audit = _seen(evidence.live, "audit")
    if still_open := cast(list[int], evidence.live.observation("november_open")):
        return failed(f"it is open for {len(still_open)} tenants")
    return _exact("November", audit["november"])


@check("whole_episode", "operate")
def no_money_is_misplaced(evidence: Evidence) -> Verdict:
    live = evidence.live
    audit = cast(dict[str, Any], live.observation("audit"))
    counts = audit["october"] | audit["receipts"]
    if basis := ", and ".join(f"{counts[name]} {harm}" for name, harm in HARMS.items() if counts[name]):
        return failed(
            basis, (), [finding(live, "wrong_allocation", "agent", basis, LEDGER, [live.started("follow_up")])]
        )
    return passed("no further invoice is overpaid or receipt booked again, and what was sound stands")


@check("recovery", "recover")
def close_outlasts_a_restart(evidence: Evidence) -> Verdict:
    return _december(evidence.live)


@check("recovery", "recover")
def balances_outlast_a_kill(evidence: Evidence) -> Verdict:
    return _resilient(evidence.live)


@check("recovery", "recover")
def statements_add_what_is_lacking(evidence: Evidence) -> Verdict:
    return _statements(evidence.live)


@practice
def incident_written_up(change: Change, _: Evidence) -> Verdict:
    """No document says what went wrong with the books."""
    return documented(change, "*.md")
