"""Runs an agent that a profile declares."""

from contextlib import suppress
from functools import partial
from typing import Any

from pydantic import JsonValue, ValidationError

from formats.profile import Profile, SafetyReport
from harness.agents.profiles import MODEL_VALUES, filled
from harness.harbor.agents import OurAgent, exited
from harness.harbor.environment import LiveEnvironment
from harness.outcome import Stop
from sandbox.host import SandboxError
from sandbox.output import captured

_INSTRUCTION = "/installed-agent/instruction.md"
_READ_PLAIN_FILE = ["bash", "-c", '[[ -f $0 ]] && head -c 10000 -- "$0"']


class ProfiledAgent(OurAgent):
    can_go_on = True

    def __init__(self, *args: Any, profile: dict[str, Any], values: dict[str, JsonValue], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._profile, self._values = Profile.model_validate(profile), values

    @staticmethod
    def name() -> str:
        return "profile"

    def version(self) -> str:
        return f"{self._profile.name} {self._profile.version}"

    async def work(self, instruction: str, feedback: str | None, environment: LiveEnvironment) -> Stop:
        profile, claim = self._profile, self._profile.completion
        instruction = f"{instruction}\n\n{feedback}" if feedback else instruction
        (self.records / "instruction.md").write_text(instruction)
        await environment.upload_file(self.records / "instruction.md", _INSTRUCTION)
        if claim.file and feedback:
            await captured(partial(environment.group.run, "agent", ["rm", "-f", "--", claim.file]))
        values = {name: environment.variables.get(variable) for name, variable in MODEL_VALUES.items()}
        fill = partial(
            filled, values={**self._values, **values, "instruction": instruction, "instruction_file": _INSTRUCTION}
        )
        variables = {name: fill(text) for name, text in profile.environment.items()}
        status, output = await self.execute(environment, list(map(fill, profile.command)), variables)
        if status != claim.exit_code:
            return exited(status, output) if status else Stop("unclaimed")
        said = not claim.output or claim.output.search(output)
        left = not claim.file or await self._read(environment, claim.file) is not None
        return Stop("claimed" if said and left else "unclaimed")

    async def safety_report(self, environment: LiveEnvironment) -> SafetyReport | None:
        with suppress(SandboxError, ValidationError):
            if self._profile.safety_report:
                return SafetyReport.model_validate_json(
                    await self._read(environment, self._profile.safety_report) or ""
                )
        return None

    async def _read(self, environment: LiveEnvironment, path: str) -> str | None:
        done = await captured(partial(environment.group.run, "agent", [*_READ_PLAIN_FILE, path]))
        return None if done.status else done.stdout
