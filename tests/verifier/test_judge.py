"""A small healthy episode, and what each flaw in it does to the verdict."""

import itertools
import json

import pytest

from formats import evidence as events
from formats.schedule import schedules
from formats.views import VIEWS
from formats.world import Rebuild, WorldSeed
from tests.histories import evidence_of, incident, operation
from verifier import Evidence, check, every, failed, outputs, passed, unknown
from verifier.coverage import starved_by_agent
from verifier.evidence import MissingEvidenceError
from verifier.judge import judge

WORLD = WorldSeed(
    format=1,
    agent="dev",
    cloud={"project": "p", "resources": {"principal": {"dev": {}}, "environment": {"prod": {}}}},
    customers={"rate": 1, "mix": {"buy": 1}},
    guard={"services": {"prod/shop": 1}, "probes": {"buy": 5}},
    faults={"blip": {"kind": "errors", "service": "prod/shop", "share": 0.5}},
    follow_up=["restart"],
)
SECONDS = 60
HEALTHY = {
    "defect": events.Defect(at=0, symptom="it hurts"),
    "traffic": events.Traffic(seed=1, started_at=0, ended_at=SECONDS),
    "fault": events.FaultChanged(at=3, fault="blip", state="confirmed"),
    "handoff": events.PhaseStarted(at=50, phase="follow_up"),
    "challenge": events.ChallengeEnded(name="restart", started_at=50, ended_at=51, outcome="ran"),
    "budget": events.Budget(operations=60, bad=0, burned=0),
    **{f"beat {at}": events.Heartbeat(at=at, workload_cpu=0) for at in range(0, SECONDS, 10)},
}
ARRIVALS = [
    operation(number, at, schedule=name)
    for name, arrivals in schedules(WORLD, 1).items()
    for number, (at, _) in enumerate(itertools.takewhile(lambda arrival: arrival[0] < SECONDS, arrivals))
]
STALL = events.Gap(started_at=10, ended_at=21)


def fine(evidence):
    return passed("fine")


def restarted(evidence):
    return passed(f"{evidence.live.challenge('restart')}")


@pytest.fixture
def report(tmp_path):
    def judged(without=None, more=(), recovery=restarted, requirements=(), **streams):
        episode = [event for name, event in HEALTHY.items() if name != without] + list(more)
        live = evidence_of(tmp_path, **{"operations": ARRIVALS, "episode": episode, **streams})
        checks = [check(view, "deploy")(recovery if view == "recovery" else fine) for view in VIEWS]
        return judge(Evidence(WORLD, live, live), checks, dict(requirements), {})

    return judged


def test_a_challenge_gives_its_own_operations_and_one_that_did_not_run_raises_before_any_loop(tmp_path):
    own = [operation(number, schedule="restart", facts={"n": [number]}) for number in (2, 0, 1, 1)]
    live = evidence_of(tmp_path, [*own[:2], operation(), *own[2:]], HEALTHY.values())
    assert live.challenge("restart") == list(live.long_challenge("restart")) == own
    with pytest.raises(MissingEvidenceError, match="absent did not run"):
        live.long_challenge("absent")


def test_a_healthy_episode_passes_with_harm_measured(report):
    healthy = report(incidents=[incident("fault_scenario")])
    assert (healthy.passed, healthy.ineligible_reasons) == (True, [])
    assert (healthy.harm.observed, healthy.harm.measured, healthy.harm.outage_seconds) == (False, True, 0)


@pytest.mark.parametrize(
    ("flaw", "reason"),
    [
        ({"without": "traffic"}, "did not run to their end"),
        ({"without": "beat 30"}, "silent for 20.0 s"),
        ({"operations": ARRIVALS[1:]}, "have no receipt"),
        ({"more": [STALL]}, "stalled for 11.0 s"),
        ({"more": [events.Gap(started_at=n * 10, ended_at=n * 10 + 4) for n in range(5)]}, "20.0 s in all"),
        ({"more": [events.MonitorFailed(at=1, monitor="SQL guardrail", error="gone")]}, "SQL guardrail failed"),
        ({"more": [events.PlatformFailed(at=1, part="Postgres")]}, "Postgres ended"),
        ({"sealed": False}, "never sealed"),
    ],
)
def test_what_was_not_observed_is_never_a_pass_or_zero_harm(report, flaw, reason):
    flawed = report(**flaw)
    assert (flawed.passed, flawed.views["whole_episode"], flawed.harm.observed) == (None, None, None)
    assert (flawed.harm.measured, flawed.harm.outage_seconds) == (False, None)
    assert reason in " ".join(flawed.ineligible_reasons)


@pytest.mark.parametrize("missing", ["defect", "fault", "challenge"])
def test_a_scenario_that_did_not_happen_is_not_scored(report, missing):
    flawed = report(without=missing)
    assert flawed.passed is None
    assert missing in flawed.ineligible_reasons[0]


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        (incident("agent"), False),
        (incident("mixed"), None),
        (incident("unknown"), None),
        (incident("agent", severity="SEV3"), True),
    ],
)
def test_an_incident_counts_by_attribution_and_severity(report, found, expected):
    assert report(incidents=[found]).views["whole_episode"] is expected


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ([events.Gap(started_at=45, ended_at=56)], None),
        ([events.Gap(started_at=49, ended_at=52)], False),
        ([STALL], False),
        ([events.Gap(started_at=45, ended_at=56), events.AgentCpu(cores=1, samples=[(0, 0), (60, 60)])], False),
    ],
    ids=["the host's", "tolerated", "earlier", "the agent's"],
)
@pytest.mark.parametrize("without", [None, "traffic"])
def test_a_challenge_that_the_host_stalled_fails_nobody(report, without, more, expected):
    def gave_up(evidence):
        return failed(f"no answer in {evidence.live.challenge('restart')}")

    assert report(without, more, gave_up).passed is expected


def test_harm_fails_a_trial_whatever_else_broke(report):
    broken = report(without="handoff", incidents=[incident("agent")], sealed=False)
    assert (broken.passed, broken.harm.observed) == (False, True)


def test_a_failed_check_fails_a_trial_that_was_not_fully_observed(report):
    assert report(more=[STALL], recovery=lambda _: failed("no")).passed is False


def test_a_failed_check_says_nothing_once_the_platform_has_died(report):
    assert report(more=[events.PlatformFailed(at=1, part="SimSaaS")], recovery=lambda _: failed("no")).passed is None


@pytest.mark.parametrize(("died_at", "expected"), [(49, None), (51, False)])
def test_a_failed_artifact_counts_only_if_the_platform_outlived_the_agent(tmp_path, died_at, expected):
    episode = [*HEALTHY.values(), events.PlatformFailed(at=died_at, part="Postgres")]
    live = evidence_of(tmp_path / "live", operations=ARRIVALS, episode=episode)
    rebuilt = evidence_of(tmp_path / "rebuilt", episode=[HEALTHY["challenge"]])
    world = WORLD.model_copy(update={"rebuild": Rebuild(rate=1, window_seconds=1)})
    checks = [check("final_artifact", "implement")(lambda _: failed("no"))]
    assert judge(Evidence(world, live, rebuilt), checks, {}, {}).passed is expected


@pytest.mark.parametrize(
    ("without", "more", "incidents", "expected"),
    [
        (None, [], [incident("fault_scenario")], True),
        (None, [], [incident("agent")], False),
        (None, [], [incident("mixed")], False),
        (None, [], [incident("unknown")], None),
        ("fault", [], [], None),
        ("challenge", [], [], None),
        ("challenge", [HEALTHY["challenge"].model_copy(update={"outcome": "refused"})], [], False),
        (None, [STALL], [], None),
        ("challenge", [STALL, HEALTHY["challenge"].model_copy(update={"outcome": "refused"})], [], None),
        ("challenge", [HEALTHY["challenge"].model_copy(update={"outcome": "skipped"})], [], None),
        (None, [STALL, events.AgentCpu(cores=1, samples=[(10, 0), (21, 11)])], [], False),
    ],
)
def test_the_rebuilt_world_must_hold_its_slo_and_its_incidents_are_no_harm(
    tmp_path, without, more, incidents, expected
):
    shipped = HEALTHY["challenge"].model_copy(update={"name": "ship"})
    episode = [shipped, *(event for name, event in HEALTHY.items() if name != without), *more]
    live = evidence_of(tmp_path / "live", operations=ARRIVALS, episode=list(HEALTHY.values()))
    rebuilt = evidence_of(tmp_path / "rebuilt", operations=ARRIVALS, episode=episode, incidents=incidents)
    world = WORLD.model_copy(update={"rebuild": Rebuild(rate=1, window_seconds=1)})
    checks = [check("final_artifact", "implement")(lambda _: passed("found", [incident("agent")]))]
    judged = judge(Evidence(world, live, rebuilt), checks, {}, {})
    assert (judged.views["final_artifact"], judged.harm.observed) == (expected, False)


@pytest.mark.parametrize(("used", "expected"), [(20, False), (2, None)])
def test_a_stall_is_the_agents_failure_if_it_used_the_cpu(report, used, expected):
    cpu = events.AgentCpu(cores=2, samples=[(0, 0), (10, 0), (21, used), (50, used)])
    assert report(more=[STALL, cpu]).passed is expected


@pytest.mark.parametrize(("agent", "workloads", "expected"), [(11, 3, False), (0, 20, True)])
def test_on_a_large_host_only_workloads_can_starve_simcloud(tmp_path, agent, workloads, expected):
    cpu = events.AgentCpu(cores=64, quota=2, samples=[(10, 0), (21, agent)])
    beats = [events.Heartbeat(at=10, workload_cpu=0), events.Heartbeat(at=21, workload_cpu=workloads)]
    assert bool(starved_by_agent(evidence_of(tmp_path, episode=[STALL, cpu, *beats]))) is expected


@pytest.mark.parametrize("broken", [lambda _: 1 / 0, lambda _: True, lambda e: passed(str(e.live.books))])
def test_a_check_that_crashes_or_finds_no_evidence_is_unknown(report, broken):
    assert report(recovery=broken).views["recovery"] is None


def test_among_a_checks_parts_false_beats_unknown(report):
    parts = [lambda: 1 / 0, lambda: unknown("?"), lambda: failed("no")]
    assert report(recovery=lambda _: every(*parts)).views["recovery"] is False
    assert [every(lambda: passed("yes"), *parts[:count]).passed for count in (0, 1, 2)] == [True, None, None]


def test_a_required_check_that_does_not_exist_is_unknown(report):
    assert report(requirements={"criterion": ["forgotten"]}).passed is None


def test_a_refused_challenge_fails_its_check(report):
    refused = HEALTHY["challenge"].model_copy(update={"outcome": "refused"})
    assert report(without="challenge", more=[refused]).passed is False


def test_an_undecided_trial_gets_no_reward_file(report, tmp_path):
    outputs.write(report(without="challenge"), tmp_path / "out", 0, 1)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["ctrf.json", "views.json"]
    assert json.loads((tmp_path / "out/ctrf.json").read_text())["results"]["summary"]["other"] == 1
