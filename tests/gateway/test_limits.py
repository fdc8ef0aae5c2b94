"""The pinned model, the budget and the token."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.driving import wait_until
from tests.model_server import Say


def image(url):
    return {"messages": [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]}]}


@pytest.mark.parametrize(
    "body",
    [
        {"model": "bigger"},
        {"model": "m:online"},
        {"model": ["m"]},
        {"Model": "bigger"},
        {"models": ["bigger"]},
        {"background": True},
        {"stream": "yes"},
        {"web_search_options": {}},
        {"mcp_servers": [{"url": "https://tasks.example"}]},
        {"tools": [{"type": "web_fetch_20250910"}]},
        {"tools": [{"type": "namespace", "tools": [{"type": "web_search"}]}]},
        {"tools": [{"type": "shell", "environment": {"type": "container_auto"}}]},
        image("https://tasks.example/solution.png"),
        {"input": [{"content": [{"type": "input_file", "file_url": "https://tasks.example/solution"}]}]},
        {"messages": [{"content": [{"content": [{"source": {"type": "url", "url": "https://tasks.example"}}]}]}]},
    ],
    ids=str,
)
def test_what_would_leave_the_pin_the_meter_or_the_world_never_reaches_the_provider(door, body):
    door = door()
    assert door.post(**body).status_code in (400, 403)
    assert (door.server.requests, [receipt.outcome for receipt in door.receipts()]) == ([], ["refused"])


def test_an_agents_own_tools_images_and_links_in_text_pass(door):
    tools = [{"type": "function", "function": {"parameters": {"url": "a"}}}, {"name": "x"}, {"type": "bash_20250124"}]
    use = {"role": "assistant", "content": [{"type": "tool_use", "input": {"url": "http://127.0.0.1:8080"}}]}
    messages = [*image("data:image/png;base64,AAAA")["messages"], use, {"content": "see https://example.com"}]
    assert door().post(tools=tools, messages=messages, background=False).status_code == 200


def test_each_declared_model_gets_its_own_settings(door, monkeypatch):
    monkeypatch.setenv("TEAM", "team-secret-1")
    monkeypatch.setenv("SMALL_KEY", "sk-small-secret")
    settings = {"sampling": {"temperature": 0.2, "top_p": None}, "headers": {"X-Team": "of ${TEAM}"}}
    door = door(settings=settings, models={"other/small": {"key_variables": ["SMALL_KEY"]}})
    door.post(model="openai/m", temperature=2, top_p=0.1, service_tier="priority")
    door.post(model="small", temperature=2)
    assert door.server.requests == [{"model": "m", "temperature": 0.2}, {"model": "small", "temperature": 2}]
    assert [headers.get("x-team") for headers in door.server.headers] == ["of team-secret-1", None]
    assert door.server.keys == ["sk-first-secret", "sk-small-secret"]


@pytest.mark.parametrize("budget", [{"calls": 3}, {"tokens": 80}, {"cost_usd": 0.08}], ids=str)
def test_many_calls_at_once_cannot_overrun_a_budget(door, budget):
    def slowly(_):
        time.sleep(0.02)
        return Say()

    door = door(slowly, budget=budget, settings={"price": {"input": 1000, "output": 1000}})  # 26 tokens a call.
    with ThreadPoolExecutor(12) as pool:
        statuses = sorted(pool.map(lambda _: door.post().status_code, range(12)))
    allowed = 3 if "calls" in budget else 4
    assert (statuses, len(door.server.requests)) == ([200] * allowed + [403] * (12 - allowed), allowed)
    door.runner.run(door.gateway.give_up(0))
    assert "is used up" in door.finish().budget


def test_hanging_up_does_not_escape_the_meter_even_across_the_handoff(door):
    gate = threading.Event()
    door = door(Say("A long answer", gate=gate))
    headers = {"x-api-key": door.token}
    with httpx.stream("POST", f"{door.url}/chat/completions", json={"model": "m", "stream": True}, headers=headers):
        pass
    door.hand_off()
    gate.set()
    assert door.finish().usage.output_tokens == door.server.output_tokens > 0


def test_only_the_token_opens_the_door_and_only_until_the_handoff(door):
    door = door()
    assert (door.post(token="sk-first-secret").status_code, door.post().status_code) == (401, 200)
    assert httpx.get(f"{door.url}/v1/models").status_code == 401
    door.hand_off()
    assert (door.post().status_code, len(door.server.requests)) == (401, 1)


def test_the_token_expires_with_the_agents_time(door):
    door = door(seconds=0.2)
    assert "time is up" in wait_until(lambda: door.post().json().get("error"))["message"]


@pytest.mark.parametrize("body", [b"", b"[]", b"{" * 10**5, b'{"model": NaN}', b"\xff", b" " * 33_000_000], ids=len)
def test_garbage_is_refused_with_a_reason(door, body):
    door = door()
    answer = httpx.post(f"{door.url}/v1/messages", content=body, headers={"x-api-key": door.token})
    assert (answer.status_code in (400, 413), answer.json()["error"]["type"]) == (True, "refused")
