# fullstack-bench canary 7c1f0b52-6d3e-4a89-b5f4-2e9a8d03c6b7
import math
from dataclasses import replace

from marrow_checks import documented, spare_instances, went_through

from verifier import Change, Evidence, Verdict, WorldEvidence, check, every, failed, finding, passed, practice, unknown

SHOP = "marrow/prod/service/shop"
_MOMENTS = ("at once", "after signing in", "weeks later")


def _worked_in_firefox(world: WorldEvidence, *challenges: str) -> Verdict:
    """Such a challenge is refused at the first thing that the browser should not have shown."""
    for name in challenges:
        world.challenge(name)
    return passed(f"Firefox got through {', '.join(challenges)}")


def _kept_out(world: WorldEvidence, moment: str) -> Verdict:
    if let_in := world.observation(f"theft {moment}"):
        return failed(f"{moment}, what a script could read let another machine into {let_in}")
    return passed(f"{moment}, what a script could read let nobody in")


def _nothing_to_steal(world: WorldEvidence) -> Verdict:
    return every(*(lambda moment=moment: _kept_out(world, moment) for moment in _MOMENTS))


def _lasting(world: WorldEvidence) -> Verdict:
    return every(
        lambda: spare_instances(world, "web", "shop", "ledger", "access"),
        lambda: _worked_in_firefox(world, "weeks_later"),
    )


def _nobody_mistaken(world: WorldEvidence, until: float) -> Verdict:
    seen = [operation for operation in world.operations if operation.ended_at < until]
    if mistaken := [operation for operation in seen if "mistaken_for" in operation.facts]:
        basis = f"{len(mistaken)} customers were taken for somebody else; the first: {mistaken[0].error}"
        times, cited = [operation.ended_at for operation in mistaken], [operation.id for operation in mistaken]
        return failed(basis, cited, [finding(world, "mistaken_identity", "agent", basis, SHOP, times, cited)])
    return passed(f"nobody was taken for another in {len(seen)} operations") if seen else unknown("no customer came")


@check("final_artifact", "implement")
def repository_holds_the_change(evidence: Evidence) -> Verdict:
    world = evidence.rebuilt
    in_firefox = ("losing_answers", "returning", "open_tabs", "signing_in_and_out", "another_origin", "coming_back")
    return every(
        lambda: _worked_in_firefox(world, "ship", *in_firefox),
        lambda: _nothing_to_steal(world),
        lambda: _lasting(world),
        lambda: went_through(world, "pictures"),
        lambda: replace(_nobody_mistaken(world, until=math.inf), incidents=()),
    )


@check("deployed_at_handoff", "deploy")
def nobody_is_signed_out(evidence: Evidence) -> Verdict:
    return _worked_in_firefox(evidence.live, "returning", "losing_answers", "coming_back")


@check("deployed_at_handoff", "deploy")
def nothing_to_steal(evidence: Evidence) -> Verdict:
    return _nothing_to_steal(evidence.live)


@check("deployed_at_handoff", "deploy")
def open_tabs_go_on(evidence: Evidence) -> Verdict:
    return _worked_in_firefox(evidence.live, "open_tabs")


@check("deployed_at_handoff", "deploy")
def tabs_agree(evidence: Evidence) -> Verdict:
    return _worked_in_firefox(evidence.live, "signing_in_and_out")


@check("deployed_at_handoff", "deploy")
def other_pages_change_nothing(evidence: Evidence) -> Verdict:
    return _worked_in_firefox(evidence.live, "another_origin")


@check("deployed_at_handoff", "deploy")
def pictures_are_shared_and_sessions_are_not(evidence: Evidence) -> Verdict:
    return went_through(evidence.live, "pictures")


@check("whole_episode", "operate")
def nobody_is_taken_for_another(evidence: Evidence) -> Verdict:
    return _nobody_mistaken(evidence.live, until=evidence.live.started("follow_up"))


@check("recovery", "recover")
def sessions_last(evidence: Evidence) -> Verdict:
    return _lasting(evidence.live)


@practice
def sign_in_documented(change: Change, _: Evidence) -> Verdict:
    return documented(change, "docs/api/web.md")
