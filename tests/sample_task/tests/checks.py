from pathlib import Path

from verifier import check, failed, passed


def _greeted(world, challenge):
    greetings = {operation.facts.get("greeting") for operation in world.challenge(challenge)}
    return (passed if greetings == {"hello"} else failed)(str(greetings))


@check("final_artifact", "implement")
def repository_greets(evidence):
    if evidence.world.rebuild:
        return _greeted(evidence.rebuilt, "visit")
    return passed("hello") if "hello" in Path("/app/greeting").read_text() else failed("no greeting")


@check("deployed_at_handoff", "deploy")
def production_greets(evidence):
    return _greeted(evidence.live, "visit")


@check("recovery", "recover")
def greets_after_restart(evidence):
    return _greeted(evidence.live, "restart")
