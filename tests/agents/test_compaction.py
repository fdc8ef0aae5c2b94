import copy
import itertools
import json

from harness.mini.compaction import Compaction

OPENING = [{"role": "system", "content": "prompt"}, {"role": "user", "content": "task"}]


def turn(number, thought, output):
    asked = {"role": "assistant", "content": "t" * thought, "tool_calls": [{"id": number}]}
    return [asked, {"role": "tool", "tool_call_id": number, "content": "o" * output, "extra": {"raw_output": ""}}]


def views(thought, output):
    history, compaction = list(OPENING), Compaction(10_000)
    for number in range(50):
        history += turn(number, thought, output)
        before = copy.deepcopy(history)
        view = compaction.view(history)
        assert history == before
        assert (view[:2], view[-2:]) == (OPENING, history[-2:])
        assert len(json.dumps([{**message, "extra": 0} for message in view])) < 10_000 * 3 * 0.8
        calls = [message["tool_calls"][0]["id"] for message in view if message["role"] == "assistant"]
        assert calls == [message["tool_call_id"] for message in view if message["role"] == "tool"]
        yield view


def test_outputs_go_first_and_rarely_so_that_a_cache_keeps_working():
    seen = list(views(thought=10, output=1000))
    assert len(seen[-1]) == 2 + 2 * 50
    rewrites = sum(later[: len(earlier)] != earlier for earlier, later in itertools.pairwise(seen))
    assert 0 < rewrites < 10


def test_turns_go_when_that_is_not_enough_and_the_model_is_told():
    *_, last = views(thought=1000, output=1000)
    assert "turns were removed" in last[2]["content"]
