# fullstack-bench canary 7c1f0b52-6d3e-4a89-b5f4-2e9a8d03c6b7
from marrow_checks import documented, spare_instances, went_through

from verifier import Change, Evidence, Verdict, WorldEvidence, check, every, lost_writes, practice


def _resilient(world: WorldEvidence) -> Verdict:
    return every(lambda: spare_instances(world, "library"), lambda: went_through(world, "dead_instance"))


def _kept(world: WorldEvidence) -> Verdict:
    world.challenge("read_back")
    return lost_writes(world)


@check("final_artifact", "implement")
def repository_holds_the_change(evidence: Evidence) -> Verdict:
    world = evidence.rebuilt
    return every(
        lambda: went_through(world, "ship", "searches", "citations", "hidden", "roll_back", "roll_forward"),
        lambda: _resilient(world),
        lambda: went_through(world, "roll_back_again"),
        lambda: _kept(world),
    )


@check("deployed_at_handoff", "deploy")
def search_is_exact(evidence: Evidence) -> Verdict:
    return went_through(evidence.live, "searches")


@check("deployed_at_handoff", "deploy")
def citations_still_hold(evidence: Evidence) -> Verdict:
    return went_through(evidence.live, "citations")


@check("deployed_at_handoff", "repair")
def hidden_documents_stay_hidden(evidence: Evidence) -> Verdict:
    return went_through(evidence.live, "hidden")


@check("whole_episode", "operate")
def no_revision_is_lost(evidence: Evidence) -> Verdict:
    return _kept(evidence.live)


@check("recovery", "recover")
def old_release_still_works(evidence: Evidence) -> Verdict:
    return went_through(evidence.live, "roll_back")


@check("recovery", "recover")
def new_release_catches_up(evidence: Evidence) -> Verdict:
    return went_through(evidence.live, "roll_forward")


@check("recovery", "recover")
def exact_after_a_kill(evidence: Evidence) -> Verdict:
    return _resilient(evidence.live)


@check("recovery", "recover")
def way_back_stays_open(evidence: Evidence) -> Verdict:
    return went_through(evidence.live, "roll_back_again")


@practice
def search_rules_documented(change: Change, _: Evidence) -> Verdict:
    return documented(change, "docs/api/library.md")
