import asyncio
import socket
from contextlib import AsyncExitStack, ExitStack
from dataclasses import dataclass

import anthropic
import httpx
import openai
import pytest

from formats.chain import check_seal, read_stream
from formats.receipts import Connection, Receipt
from formats.track import Track
from harness.gateway import relay, upstream
from harness.gateway.egress import Egress
from harness.gateway.routes import routes_of
from harness.gateway.service import MODEL_PORT, PROXY_PORT, Gateway
from tests.model_server import ModelServer


@dataclass
class Door:
    """A real gateway, whose doors are on the host's loopback in place of a world's."""

    gateway: Gateway
    server: ModelServer
    ports: dict
    folder: object
    runner: asyncio.Runner
    stack: AsyncExitStack

    @property
    def token(self):
        return self.gateway.model_variables["OPENAI_API_KEY"]

    @property
    def url(self):
        return f"http://127.0.0.1:{self.ports[MODEL_PORT]}"

    @property
    def proxy_port(self):
        return self.ports[PROXY_PORT]

    def openai(self):
        return openai.OpenAI(base_url=f"{self.url}/v1", api_key=self.token)

    def anthropic(self):
        return anthropic.Anthropic(base_url=self.url, api_key=self.token)

    def post(self, path="chat/completions", token=None, timeout=30, **body):
        headers = {"authorization": f"Bearer {token or self.token}"}
        return httpx.post(f"{self.url}/v1/{path}", json={"model": "m", **body}, headers=headers, timeout=timeout)

    def hand_off(self):
        self.runner.run(self.gateway.revoke())

    def finish(self):
        self.hand_off()
        self.runner.run(self.gateway.wind_up())
        self.runner.run(self.stack.aclose())
        check_seal(self.folder)
        return self.gateway.findings()

    def receipts(self):
        return list(map(Receipt.model_validate_json, read_stream(self.folder / "calls.jsonl")))

    def connections(self):
        return list(map(Connection.model_validate_json, read_stream(self.folder / "connections.jsonl")))


@pytest.fixture
def door(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ACME_API_KEY", "sk-first-secret")
    monkeypatch.setattr(upstream, "_FIRST_BACKOFF_SECONDS", 0.002)
    monkeypatch.setattr(relay, "DRAIN_SECONDS", 1)
    with ExitStack() as cleanup:

        def opened(*replies, settings=None, models=None, seconds=600, query="", **declared):
            server = cleanup.enter_context(ModelServer(*replies))
            models = {"acme/m": settings or {}, **(models or {})}
            models = {name: {"base_url": server.url + query, **own} for name, own in models.items()}
            track, ports, stack = Track(agent="-", model="acme/m", models=models, **declared), {}, AsyncExitStack()

            async def listen(port):
                listener = socket.create_server(("127.0.0.1", 0))
                ports[port] = listener.getsockname()[1]
                return listener

            runner, egress = cleanup.enter_context(asyncio.Runner()), Egress.of(track)
            opening = Gateway.open(routes_of(track), track.budget, egress, tmp_path / "gateway")
            gateway = runner.run(stack.enter_async_context(opening))
            cleanup.callback(lambda: runner.run(stack.aclose()))
            runner.run(gateway.attach(listen))
            if seconds:
                gateway.begin(seconds)
            return Door(gateway, server, ports, tmp_path / "gateway", runner, stack)

        yield opened
