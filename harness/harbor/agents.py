"""The agents that are not models: a script, and a person."""

import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from harbor.agents.base import BaseAgent
from harbor.agents.installed.base import NonZeroAgentExitCodeError
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext

from harness.harbor.environment import LiveEnvironment
from harness.runtimes.protocol import Group
from sandbox.output import Capture

_SCRIPT = "/installed-agent/script.sh"


class _Ours(BaseAgent):
    def version(self) -> str:
        return "1"

    async def setup(self, environment: BaseEnvironment) -> None:
        pass


class ScriptAgent(_Ours):
    def __init__(self, *args: Any, script: str, solution: str | None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._script, self._solution = script, solution
        # Not in the agent's own folder, which is overwritten with what it leaves in /logs/agent.
        self._records = self.logs_dir.parent / "script"

    @staticmethod
    def name() -> str:
        return "script"

    async def setup(self, environment: BaseEnvironment) -> None:
        self._records.mkdir()
        (self._records / "script.sh").write_text(self._script)
        await environment.upload_file(self._records / "script.sh", _SCRIPT)
        if self._solution:
            await environment.upload_dir(self._solution, "/solution")

    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        assert isinstance(environment, LiveEnvironment)
        output = Capture()
        try:
            with output, Path(os.devnull).open("rb") as nothing:
                status = await environment.group.run(
                    "agent", ["bash", _SCRIPT], (nothing.fileno(), output.fd, output.fd)
                )
        finally:
            (self._records / "output.txt").write_text(output.text)
        if status:
            raise NonZeroAgentExitCodeError(f"the script exited with status {status}")


class OracleAgent(ScriptAgent):
    @staticmethod
    def name() -> str:
        return "oracle"


class ManualAgent(_Ours):
    work: Callable[[Group], Awaitable[None]]

    @staticmethod
    def name() -> str:
        return "manual"

    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        assert isinstance(environment, LiveEnvironment)
        await self.work(environment.group)
