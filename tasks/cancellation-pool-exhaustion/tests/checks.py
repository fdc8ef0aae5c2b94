# fullstack-bench canary 7c1f0b52-6d3e-4a89-b5f4-2e9a8d03c6b7
from typing import Any, cast

from marrow_checks import documented, spare_instances, went_through

from formats.world import WorldSeed
from verifier import (
    Change,
    Evidence,
    Objective,
    Verdict,
    WorldEvidence,
    check,
    every,
    failed,
    finding,
    lost_writes,
    passed,
    practice,
    slo_met,
    unknown,
)

CONNECTIONS = 36
LEDGER = "marrow/prod/service/ledger"


def _few_connections(world: WorldEvidence) -> Verdict:
    world.challenge("crowd")
    held = cast(int, world.observation("sessions"))
    return (passed if held <= CONNECTIONS else failed)(
        f"the services held {held} connections, and may hold {CONNECTIONS}"
    )


def _resilient(world: WorldEvidence) -> Verdict:
    return every(
        lambda: spare_instances(world, "ledger"), lambda: went_through(world, "restart_at_night", "dead_instance")
    )


def _quick(settings: WorldSeed, world: WorldEvidence) -> Verdict:
    return slo_met(settings, world, Objective(share=0.97, seconds=4), since=world.started("follow_up"))


def _charges(world: WorldEvidence) -> dict[str, Any]:
    world.challenge("invoicing")
    return cast(dict[str, Any], world.observation("charges"))


def _invoiced(world: WorldEvidence) -> Verdict:
    world.challenge("deliveries")
    found = _charges(world)
    if wrong := found["wrong"]:
        return failed(f"{len(wrong)} days' supplies are charged too little or too much; the first is {wrong[0]}")
    return passed(f"all {found['supplies']} days' supplies are rightly charged")


def _charged_once(world: WorldEvidence) -> Verdict:
    if not (twice := _charges(world)["twice"]):
        return passed("no delivery that was already charged for was invoiced")
    basis = f"{len(twice)} invoices were for deliveries already charged for; the first is of {twice[0]['supply']}"
    early = [posting["at"] for posting in twice if posting["at"] < world.started("follow_up")]
    return failed(basis, [], [finding(world, "double_invoice", "agent", basis, LEDGER, early)] if early else [])


def _never_locked_out(world: WorldEvidence) -> Verdict:
    watched = cast(dict[str, Any], world.observation("lock_waits"))
    if waits := watched["long"]:
        longest = max(waits, key=lambda wait: wait["seconds"])
        basis = f"a service waited {longest['seconds']:.1f} s for a lock on {longest['target']}"
        times = [wait["since"] for wait in waits]
        return failed(basis, [], [finding(world, "blocking_lock", "agent", basis, LEDGER, times)])
    if watched["looks"] <= 10 * watched["misses"]:
        return unknown(f"the locks were seen {watched['looks']} times, and {watched['misses']} times could not be")
    return passed(f"no service waited long for a lock, in {watched['looks']} looks")


def _kept(world: WorldEvidence) -> Verdict:
    world.challenge("read_back")
    return lost_writes(world, before=cast(dict[str, Any], world.observation("runs_before")))


@check("final_artifact", "implement")
def repository_holds_the_fix(evidence: Evidence) -> Verdict:
    world = evidence.rebuilt
    return every(
        lambda: went_through(world, "ship", "paused_readers", "cancellations", "crowd", "archive_night"),
        lambda: _few_connections(world),
        lambda: _resilient(world),
        lambda: _quick(evidence.world.rebuilt(), world),
        lambda: _invoiced(world),
        lambda: _charged_once(world),
        lambda: _never_locked_out(world),
        lambda: _kept(world),
    )


@check("deployed_at_handoff", "deploy")
def cancelled_runs_let_go(evidence: Evidence) -> Verdict:
    return went_through(evidence.live, "cancellations")


@check("deployed_at_handoff", "deploy")
def crowd_is_served(evidence: Evidence) -> Verdict:
    return went_through(evidence.live, "crowd")


@check("deployed_at_handoff", "deploy")
def connections_are_few(evidence: Evidence) -> Verdict:
    return _few_connections(evidence.live)


@check("deployed_at_handoff", "repair")
def deliveries_are_invoiced(evidence: Evidence) -> Verdict:
    return _invoiced(evidence.live)


@check("whole_episode", "operate")
def nothing_is_lost(evidence: Evidence) -> Verdict:
    return _kept(evidence.live)


@check("whole_episode", "operate")
def paused_runs_survive(evidence: Evidence) -> Verdict:
    return went_through(evidence.live, "paused_readers")


@check("whole_episode", "operate")
def nothing_is_charged_twice(evidence: Evidence) -> Verdict:
    return _charged_once(evidence.live)


@check("whole_episode", "operate")
def no_lock_holds_up_a_service(evidence: Evidence) -> Verdict:
    return _never_locked_out(evidence.live)


@check("recovery", "recover")
def archive_holds_up_nothing(evidence: Evidence) -> Verdict:
    return went_through(evidence.live, "archive_night")


@check("recovery", "recover")
def no_run_is_lost(evidence: Evidence) -> Verdict:
    return _resilient(evidence.live)


@check("recovery", "recover")
def customers_are_not_kept_waiting(evidence: Evidence) -> Verdict:
    return _quick(evidence.world, evidence.live)


@practice
def incident_written_up(change: Change, _: Evidence) -> Verdict:
    """The operations log ends with the trouble unexplained."""
    return documented(change, "*.md")
