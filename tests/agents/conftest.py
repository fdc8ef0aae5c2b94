import asyncio
import json
import os
import socket
import subprocess

import pytest

from harness import tasks
from harness.agents.mini import mini
from images.builder import build
from images.cache import cache_folder
from tests.agents.solving import KEY
from tests.driving import CHARGES, FSBENCH, GREET, OFFLINE
from tests.model_server import ModelServer


@pytest.fixture(scope="session")
def built():
    """Trials run with no route out, so whatever must be downloaded is built first."""
    for task in (CHARGES, GREET):
        asyncio.run(build(tasks.find(str(task)), cache_folder(), program=mini({}).program))


@pytest.fixture
def trial(built, tmp_path):
    """Runs `fsbench run` against a scripted model, with the key in .env. Returns the record and the server."""

    def run(task, agent, replies, *arguments, model="openai/scripted", env=None):
        (tmp_path / ".env").write_text(f"{model.split('/')[0].upper()}_API_KEY={KEY}\n")
        inherited = {name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")}
        here, there = socket.socketpair()
        with ModelServer(*replies) as server, here, there:
            closed = [*OFFLINE, there.fileno(), server.port]
            command = [FSBENCH, "run", task, "--agent", agent, "--model", model, "--base-url", server.url, "--json"]
            with subprocess.Popen(
                list(map(str, [*closed, *command, *arguments])),
                cwd=tmp_path,
                env={**inherited, **(env or {})},
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                pass_fds=[there.fileno()],
            ) as process:
                there.close()
                server.serve(socket.socket(fileno=socket.recv_fds(here, 1, 1)[1][0]))
                printed, server.progress = process.communicate(timeout=600)
        assert printed, server.progress
        return json.loads(printed), server

    return run
