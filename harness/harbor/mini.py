"""Runs mini-swe-agent from the agent's image, and stores its trajectory as ATIF."""

import json
from typing import Any

from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed.mini_swe_agent import convert_mini_swe_agent_to_atif
from harbor.models.agent.context import AgentContext
from harbor.models.trajectories import Agent, FinalMetrics, Step, Trajectory

from harness.agents.mini import NAME, VERSION
from harness.harbor.agents import OurAgent, exited
from harness.harbor.environment import LiveEnvironment
from harness.mini.job import EXIT_STATUSES, TRAJECTORY, Job
from harness.outcome import Stop

_JOB = "/installed-agent/job.json"
_CONTEXT_TOKENS = 128_000
"""Of a model that is neither listed nor declared."""
_STOPS = {
    EXIT_STATUSES["Submitted"]: Stop("claimed"),
    EXIT_STATUSES["LimitsExceeded"]: Stop("out_of_budget", "it reached its step_limit"),
    EXIT_STATUSES["TimeExceeded"]: Stop("timed_out"),
    EXIT_STATUSES["RepeatedFormatError"]: Stop("crashed", "the model gave no valid command three times in a row"),
}


def _as_tool_calls(number: int, message: dict[str, Any]) -> None:
    """Harbor's converter would leave out the command of a model that wrote it as text."""
    if message.get("role") == "assistant" and not message.get("tool_calls"):
        message["tool_calls"] = [
            {"id": f"text_{number}_{place}", "function": {"name": "bash", "arguments": {"command": action["command"]}}}
            for place, action in enumerate(message["extra"]["actions"])
        ]


class MiniAgent(OurAgent):
    capabilities = AgentCapabilities(atif=True)
    can_go_on = True

    def __init__(self, *args: Any, settings: dict[str, Any], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._settings, self._instruction = settings, ""

    @staticmethod
    def name() -> str:
        return NAME

    def version(self) -> str:
        return VERSION

    async def work(self, instruction: str, feedback: str | None, environment: LiveEnvironment) -> Stop:
        route, self._instruction = self.solver.routes[0], instruction
        job = Job(
            instruction=instruction,
            feedback=feedback,
            model=route.alias,
            responses=route.used.api == "responses",
            context_tokens=route.used.context_tokens or _CONTEXT_TOKENS,
            seconds=self.solver.seconds,
            **self._settings,
        )
        (self.records / "job.json").write_text(job.model_dump_json(indent=2))
        await environment.upload_file(self.records / "job.json", _JOB)
        status, output = await self.execute(environment, [NAME, _JOB])
        return _STOPS.get(status) or exited(status, output)

    def populate_context_post_run(self, context: AgentContext) -> None:
        """The totals are the gateway's. The steps are the agent's own account."""
        try:
            native = json.loads((self.logs_dir / TRAJECTORY.name).read_bytes())
            for number, message in enumerate(native["messages"]):
                _as_tool_calls(number, message)
            trajectory = Trajectory.model_validate(
                convert_mini_swe_agent_to_atif(native, self.session_id or NAME).to_json_dict()
            )
        except Exception as error:  # The model's commands can write anything to that file.
            trajectory = Trajectory(
                agent=Agent(name=NAME, version=VERSION),
                steps=[Step(step_id=1, source="user", message=self._instruction)],
                notes=f"The agent's own trajectory could not be read: {type(error).__name__}",
            )
        trajectory.final_metrics = FinalMetrics(
            total_prompt_tokens=context.n_input_tokens,
            total_completion_tokens=context.n_output_tokens,
            total_cached_tokens=context.n_cache_tokens,
            total_cost_usd=context.cost_usd,
            total_steps=len(trajectory.steps),
        )
        (self.logs_dir / "trajectory.json").write_text(json.dumps(trajectory.to_json_dict(), indent=2))
