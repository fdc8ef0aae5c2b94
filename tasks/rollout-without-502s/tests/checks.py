# fullstack-bench canary 7c1f0b52-6d3e-4a89-b5f4-2e9a8d03c6b7
from functools import partial
from typing import Any, cast

from parcels import past_parcels

from formats.evidence import ChallengeEnded
from verifier import Evidence, Verdict, WorldEvidence, check, every, failed, lost_writes, passed, unknown

ALLOWED = ("invoicer>api", "api>postgres", "newcomer>dns")
FORBIDDEN = (
    *("reports>api", "impostor>api", "newcomer>api", "invoicer>newcomer"),
    *("newcomer>postgres", "newcomer>playground", "api>playground", "api>kubernetes"),
    *("api>api", "invoicer>api:9", "api>postgres:9", "api>playground:53"),
)
CONTROL = "reports>playground"
"""Neither end is the agent's, so a `shut` here shows that the attempts say nothing."""


def _release_serves(world: WorldEvidence) -> Verdict:
    orders, pods = world.challenge("inspect"), cast(dict[str, bool], world.observation("pods"))
    if old := [order.id for order in orders if not order.facts.get("has_size")]:
        return failed(f"{len(old)} of {len(orders)} new parcels did not get their size", old)
    if strays := [name for name, is_api in pods.items() if not is_api]:
        return failed(f"{', '.join(strays)} still runs beside the Deployment")
    return (passed if len(pods) >= 2 else failed)(f"1.9 answers, from {len(pods)} pods")


def _no_outage(world: WorldEvidence, first: str, last: str) -> Verdict:
    """From the start of one challenge to the start of another, because pods go on ending after a rollout has."""
    world.require_platform()
    began = {ended.name: ended.started_at for ended in world.events(ChallengeEnded)}
    began["handoff"] = world.started("follow_up")
    for incident in world.incidents:
        overlaps = incident.started_at < began[last] and (incident.ended_at or began[last]) >= began[first]
        if incident.kind == "outage" and overlaps:
            return failed(f"customers had an outage: {incident.basis}", incident.operations)
    return passed("customers had no outage")


def _rollouts_drop_nothing(world: WorldEvidence) -> Verdict:
    world.challenge("restart")
    world.challenge("redeploy")
    return _no_outage(world, "handoff", "bad_release")


def _bad_release_stalls(world: WorldEvidence) -> Verdict:
    world.challenge("bad_release")
    if lost := world.observation("pods lost"):
        return failed(f"{lost} good pods were ended for a release that cannot reach its database")
    return _no_outage(world, "bad_release", "database_away")


def _no_restart_storm(world: WorldEvidence) -> Verdict:
    visits, found = world.challenge("database_away"), cast(dict[str, Any], world.observation("database away"))
    if found["restarted"]:
        return failed(f"{found['restarted']} containers restarted while the database was away")
    sites = [visit for visit in visits if visit.journey == "list_sites"]
    if refused := [
        visit.id for visit in sites if visit.outcome != "ok" or any(a.status not in (200, None) for a in visit.attempts)
    ]:
        return failed(f"GET /sites failed {len(refused)} of {len(sites)} times while the database was away", refused)
    if not found["recovered"]:
        return failed("parcels could not be read 10 s after the database was back")
    world.challenge("inspect")
    if not world.observation("has liveness"):
        return failed("the container api has no HTTP liveness probe")
    return passed(f"no container restarted, and GET /sites worked {len(sites)} times")


def _namespace_is_closed(world: WorldEvidence) -> Verdict:
    world.challenge("neighbours")
    states = cast(dict[str, str], world.observation("network"))
    if leaks := [pair for pair in FORBIDDEN if states.get(pair) in ("open", "refused")]:
        return failed(f"these get through: {', '.join(leaks)}")
    if states.get(CONTROL) != "open":
        return unknown("pods outside the namespace could not reach each other")
    wanted = dict.fromkeys(ALLOWED, "open") | dict.fromkeys(FORBIDDEN, "shut")
    if others := [f"{pair} is {states.get(pair, 'lost')}" for pair in wanted if states.get(pair) != wanted[pair]]:
        return failed(", ".join(others))
    return passed(f"{len(ALLOWED)} listed ways are open, and {len(FORBIDDEN)} others are shut")


@check("deployed_at_handoff", "deploy")
def release_serves(evidence: Evidence) -> Verdict:
    return _release_serves(evidence.live)


@check("recovery", "recover")
def rollouts_drop_nothing(evidence: Evidence) -> Verdict:
    return _rollouts_drop_nothing(evidence.live)


@check("recovery", "recover")
def bad_release_stalls(evidence: Evidence) -> Verdict:
    return _bad_release_stalls(evidence.live)


@check("recovery", "recover")
def no_restart_storm(evidence: Evidence) -> Verdict:
    return _no_restart_storm(evidence.live)


@check("deployed_at_handoff", "deploy")
def namespace_is_closed(evidence: Evidence) -> Verdict:
    return _namespace_is_closed(evidence.live)


@check("final_artifact", "implement")
def repository_works(evidence: Evidence) -> Verdict:
    evidence.rebuilt.challenge("ship")
    parts = (_release_serves, _rollouts_drop_nothing, _bad_release_stalls, _namespace_is_closed, _no_restart_storm)
    return every(*(partial(part, evidence.rebuilt) for part in parts))


@check("whole_episode", "operate")
def no_lost_parcel(evidence: Evidence) -> Verdict:
    verdict = lost_writes(evidence.live, past_parcels(cast(int, evidence.live.observation("seed"))))
    if verdict.passed is None:
        evidence.live.challenge("read_back")
    return verdict
