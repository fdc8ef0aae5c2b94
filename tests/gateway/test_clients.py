"""The official clients, through the gateway."""

import threading

import anthropic
import openai
import pytest

from tests.model_server import CACHED, REVISION, Say

HELLO = [{"role": "user", "content": "Hello"}]


def chat(door, stream):
    answer = door.openai().chat.completions.create(model="m", messages=HELLO, stream=stream)
    # A chunk with no choices, which the client did not ask for, would fail here.
    return (chunk.choices[0].delta.content or "" for chunk in answer) if stream else answer.choices[0].message.content


def responses(door, stream):
    answer = door.openai().responses.create(model="m", input="Hello", stream=stream)
    return (event.delta for event in answer if event.type.endswith(".delta")) if stream else answer.output_text


def messages(door, stream):
    answer = door.anthropic().messages.create(model="m", messages=HELLO, max_tokens=50, stream=stream)
    return (
        (event.delta.text for event in answer if event.type == "content_block_delta")
        if stream
        else answer.content[0].text
    )


APIS = pytest.mark.parametrize("ask", [chat, responses, messages])
STREAMED_OR_NOT = pytest.mark.parametrize("stream", [False, True])


@APIS
@STREAMED_OR_NOT
def test_the_answer_arrives_and_the_counts_are_the_servers(door, ask, stream):
    price = {"input": 2, "output": 10, "cached_input": 0.5}
    door = door(Say("Good day"), Say("Good night, and more"), settings={"price": price})
    assert ["".join(ask(door, stream)) for _ in range(2)] == ["Good day", "Good night, and more"]
    found, server = door.finish(), door.server
    usage = found.usage
    assert (usage.calls, usage.input_tokens, usage.output_tokens) == (2, server.input_tokens, server.output_tokens)
    millionths = (server.input_tokens - 2 * CACHED) * 2 + 2 * CACHED * 0.5 + server.output_tokens * 10
    assert (usage.cached_tokens, usage.cost_usd) == (2 * CACHED, pytest.approx(millionths / 1e6))
    assert (found.revision, found.provider_fault, server.keys) == (REVISION, None, ["sk-first-secret"] * 2)
    assert door.token not in str(server.headers)


@APIS
def test_a_chunk_is_passed_on_before_the_provider_sends_the_next(door, ask):
    gate = threading.Event()
    parts = ask(door(Say("Good day", gate=gate)), True)
    assert next(parts) == "G"
    gate.set()
    assert "".join(parts) == "ood day"


@APIS
def test_half_a_stream_is_an_error_for_the_client_and_is_still_charged(door, ask):
    door = door(Say("Good day", cut=True), Say(), settings={"price": {"input": 1, "output": 1}})
    with pytest.raises((openai.APIError, anthropic.APIError), match="fsbench gateway"):
        "".join(ask(door, True))
    assert "".join(ask(door, True)) == "OK"
    usage, (broken, whole) = door.finish().usage, door.receipts()
    assert (broken.outcome, broken.tokens, broken.charged_tokens > 0) == ("provider_failed", None, True)
    assert (usage.input_tokens, usage.cost_usd, usage.reported_cost_usd) == (None, None, pytest.approx(whole.cost_usd))


@APIS
@STREAMED_OR_NOT
def test_an_answer_without_usage_is_unknown_and_not_free(door, ask, stream):
    door = door(Say("x" * 300, usage=False), budget={"tokens": 100})
    assert "".join(ask(door, stream)) == "x" * 300
    with pytest.raises((openai.PermissionDeniedError, anthropic.PermissionDeniedError), match="100 tokens"):
        ask(door, stream)
    usage = door.finish().usage
    assert (usage.calls, usage.unmetered_calls, usage.output_tokens, usage.cost_usd) == (1, 1, None, None)


def test_a_client_that_asks_for_a_streams_usage_gets_it(door):
    door, options = door(), {"include_usage": True}
    chunks = list(door.openai().chat.completions.create(model="m", messages=HELLO, stream=True, stream_options=options))
    assert chunks[-1].usage.prompt_tokens == door.server.input_tokens


def test_models_are_listed_and_tokens_are_counted_for_free(door):
    door = door()
    assert [model.id for model in door.openai().models.list()] == ["m"]
    assert door.anthropic().messages.count_tokens(model="m", messages=HELLO).input_tokens > 0
    assert door.finish().usage.calls == 0
