"""Retries, keys, and who is blamed when the last call fails."""

import time
from contextlib import suppress
from email.utils import formatdate

import httpx
import pytest

from harness.gateway.answers import retry_after
from tests.model_server import SILENCE, Fail, Raw, Say

PRICED = {"price": {"input": 1, "output": 1}}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("failure", [Fail(500), Fail(529), Fail(429), Fail(200), SILENCE], ids=lambda f: str(f)[:15])
def test_a_passing_failure_is_retried_out_of_the_agents_sight(door, failure, stream):
    door = door(failure, failure, Say(), settings={"timeout_seconds": 0.3, **PRICED}, budget={"calls": 1})
    assert door.post(stream=stream).status_code == 200
    found, [receipt] = door.finish(), door.receipts()
    assert (len(receipt.tries), receipt.outcome, found.provider_fault) == (3, "answered", None)
    # Work that the provider may have begun may have been billed.
    assert (found.usage.cost_usd is None) == (failure is SILENCE or failure.status == 200)
    assert receipt.charged_tokens == receipt.tokens.input + receipt.tokens.output


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ({"choices": []}, "provider_failed"),
        ({"choices": [{"finish_reason": "error", "message": {"content": "Hal"}}]}, "provider_failed"),
        ({"choices": [{"error": {"code": 429}}]}, "throttled"),
        ({"error": {"code": 402}}, "key_rejected"),
        ({"error": {"code": 400, "message": "maximum context length is 9"}}, "context_overflow"),
    ],
    ids=str,
)
@pytest.mark.parametrize("stream", [False, True])
def test_an_error_behind_status_200_is_an_error(door, body, outcome, stream):
    door = door(Raw(body), settings={"attempts": 1})
    answer = door.post(stream=stream).text
    assert door.receipts()[0].outcome == outcome
    assert ("maximum context" if outcome == "context_overflow" else outcome) in answer


@pytest.mark.parametrize("status", [413, 429])
@pytest.mark.parametrize(("characters", "outcome"), [(3000, "throttled"), (300_000, "context_overflow")])
def test_a_prompt_that_fits_the_model_but_not_the_account_is_throttled(door, status, characters, outcome):
    refusal = Fail(status, "Request too large for m on tokens per minute (TPM): Limit 500")
    door = door(refusal, settings={"attempts": 1, "context_tokens": 8000})
    door.post(user="x" * characters)
    assert door.receipts()[0].outcome == outcome


def test_half_a_body_is_retried(door):
    assert door(Say(cut=True), Say()).post().json()["choices"][0]["message"]["content"] == "OK"


def test_retry_after_is_honoured(door):
    door = door(Fail(429, headers={"Retry-After": "0.4"}), Say())
    assert door.post().status_code == 200
    [receipt] = door.receipts()
    assert receipt.tries[1].started_at - receipt.tries[0].started_at >= 0.4
    assert (receipt.tries[0].retry_after, receipt.throttled_seconds > 0.3) == (0.4, True)


def test_retry_after_in_its_other_forms():
    assert retry_after({"retry-after": formatdate(time.time() + 100, usegmt=True)}) == pytest.approx(100, abs=5)
    assert retry_after({"retry-after-ms": "250", "retry-after": "1"}) == 0.25
    assert [retry_after({"retry-after": text}) for text in ("soon", "-1", "nan", "")] == [None] * 4


def test_keys_take_turns_and_a_throttled_or_rejected_one_is_passed_over(door, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "sk-secret-a, sk-secret-b")
    monkeypatch.setenv("ACME_API_KEY_2", "sk-secret-c")
    door = door(Say(), Say(), Say(), Fail(429, headers={"Retry-After": "200"}), Fail(401), Say())
    assert [door.post().status_code for _ in range(6)] == [200] * 6
    assert "".join(key[-1] for key in door.server.keys) == "abcabccc"
    assert [made.key for made in door.receipts()[3].tries] == ["ACME_API_KEY#1", "ACME_API_KEY#2", "ACME_API_KEY_2"]


@pytest.mark.parametrize(
    "reply", [Fail(401, "sk-first-secret?"), Fail(400, "sk-first-secret?"), Say("sk-first-secret")]
)
@pytest.mark.parametrize("stream", [False, True])
def test_a_key_that_the_provider_quotes_goes_no_further(door, reply, stream):
    door = door(Say(f" {reply.text}") if isinstance(reply, Say) else reply)
    answer = door.post(stream=stream).text
    assert "sk-first" not in answer + str(door.finish()) + str(door.receipts())


def test_a_header_or_query_is_hidden_in_errors_and_left_alone_in_answers(door, monkeypatch):
    monkeypatch.setenv("TEAM", "checkout")
    door = door(
        Say("deploy checkout"),
        Fail(400, "checkout, q-secret-1?"),
        settings={"headers": {"X-Team": "${TEAM}"}},
        query="?key=q-secret-1",
    )
    assert "deploy checkout" in door.post().text
    assert door.post().json()["error"]["message"] == "[redacted], [redacted]?"


def poisoned(status):
    return lambda body: Fail(status) if "poison" in body else Say()


@pytest.mark.parametrize(
    ("replies", "way"),
    [
        ([Fail(500)], "provider_outage"),
        ([Fail(429)], "provider_outage"),
        ([Fail(429, headers={"Retry-After": "86400"})], "provider_outage"),
        ([SILENCE], "provider_outage"),
        ([Say(cut=True)], "provider_outage"),
        ([Fail(503), Fail(503), Say()], "provider_outage"),
        ([Fail(401)], "key_rejected"),
        ([Fail(429, "insufficient_quota")], "key_rejected"),
        ([poisoned(402)], "key_rejected"),
        ([Fail(503), Fail(503), Say(), Fail(429)], "provider_outage"),
        ([Fail(404, "no such model")], "model_refused"),
        ([Fail(307, headers={"Location": "/v1/responses"})], "model_refused"),
        # The agent's own request broke it, so the agent keeps its failure.
        ([poisoned(500)], None),
        ([poisoned(403)], None),
        ([poisoned(400), Fail(503), poisoned(400)], None),
        ([poisoned(400)], None),
        ([Fail(400, "prompt is too long")], None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_who_caused_the_last_calls_failure(door, replies, way):
    door = door(*replies, settings={"attempts": 2, "timeout_seconds": 0.3})
    assert "error" in door.post(poison=True, stream=True).text
    fault = door.finish().provider_fault
    assert (fault and fault[0]) == way
    assert len(door.server.requests) <= 7


def test_a_provider_that_is_not_there_is_an_outage_that_costs_nothing(door):
    door = door(settings={"attempts": 2})
    door.server._run(door.server._runner.cleanup())
    assert [door.post().status_code for _ in range(3)] == [502] * 3
    door.runner.run(door.gateway.give_up(0))
    found = door.finish()
    assert (found.provider_fault[0], found.usage.calls, found.usage.unmetered_calls) == ("provider_outage", 0, 0)


def test_an_outage_that_the_agent_outlived_decides_nothing(door):
    door = door(*[Fail(500)] * 3, Say(), settings={"attempts": 1})
    assert [door.post().status_code for _ in range(3)] == [502] * 3
    assert (door.gateway.futile, door.post().status_code, door.gateway.futile) == (True, 200, False)
    assert door.finish().provider_fault is None


def test_no_time_is_lost_to_a_slow_answer_or_to_a_request_that_breaks_the_provider(door):
    door = door(Fail(500, headers={"Retry-After": "0.3"}), Fail(500), SILENCE, Say(), settings={"attempts": 2})
    assert door.post().status_code == 502
    with suppress(httpx.ReadTimeout):
        door.post(timeout=0.3)
    found = door.finish()
    assert (found.provider_fault, found.lost_seconds) == (None, 0)


def test_a_call_that_hangs_past_the_handoff_is_cut_off_and_recorded(door):
    door = door(SILENCE, settings={"timeout_seconds": 2})
    with suppress(httpx.ReadTimeout):
        door.post(timeout=0.5)
    found = door.finish()
    call, probe = door.receipts()
    assert (call.outcome, probe.caller) == ("abandoned", "probe")
    assert (found.provider_fault[0], found.usage.input_tokens) == ("provider_outage", None)


def test_calling_an_api_that_the_provider_lacks_is_not_the_providers_fault(door):
    door = door(lambda body: Fail(404) if "messages" not in body else Say())
    assert door.post("responses", input="Hello").status_code == 404
    assert door.finish().provider_fault is None
