"""One run of Harbor's `Trial`, which calls the episode's stages in order through our environment and hooks."""

import asyncio
import warnings
from contextlib import suppress
from pathlib import Path

from harbor.models.trial.config import AgentConfig, EnvironmentConfig, TaskConfig, TrialConfig
from harbor.models.trial.error_policy import ERROR_POLICIES, ErrorPolicyOverride
from harbor.models.trial.result import TimingInfo
from harbor.trial.hooks import TrialEvent, TrialHookEvent
from harbor.trial.trial import Trial

from formats.record import StopReason
from harness import store
from harness.agents import MANUAL
from harness.attempt import Attempt
from harness.harbor.agents import ManualAgent
from harness.harbor.environment import LiveEnvironment
from harness.outcome import Ending
from harness.world import last_error


def _agent(attempt: Attempt) -> AgentConfig:
    agent, timeout = attempt.agent, attempt.timeout
    if agent is MANUAL:
        return AgentConfig(import_path="harness.harbor.agents:ManualAgent", override_timeout_sec=timeout)
    if agent.script is None:
        return AgentConfig(name=agent.name, override_timeout_sec=timeout)
    return AgentConfig(
        import_path=f"harness.harbor.agents:{'OracleAgent' if agent.name == 'oracle' else 'ScriptAgent'}",
        kwargs={"script": agent.script, "solution": str(agent.solution) if agent.solution else None},
        override_timeout_sec=timeout,
    )


def _config(attempt: Attempt, folder: Path) -> TrialConfig:
    options = {"images": attempt.images.model_dump(mode="json"), "seed": attempt.seed, "runtime": attempt.runtime}
    return TrialConfig(
        task=TaskConfig(path=attempt.task.path),
        trials_dir=folder.parent,
        trial_name=folder.name,
        agent=_agent(attempt),
        environment=EnvironmentConfig(import_path="harness.harbor.environment:LiveEnvironment", kwargs=options),
        # Harbor reads some errors off an agent's output, and skips grading for them.
        override_error_policy=dict.fromkeys(ERROR_POLICIES, ErrorPolicyOverride(should_grade=True)),
    )


def _seconds(timing: TimingInfo | None) -> float | None:
    if timing and timing.started_at and timing.finished_at:
        return round((timing.finished_at - timing.started_at).total_seconds(), 2)
    return None


class _Run:
    def __init__(self, attempt: Attempt, trial: Trial) -> None:
        assert isinstance(trial.agent_environment, LiveEnvironment)
        self._attempt, self._trial, self._environment = attempt, trial, trial.agent_environment
        self._stop_reason: StopReason | None = None
        trial.add_hook(TrialEvent.ENVIRONMENT_START, self._on_world)
        trial.add_hook(TrialEvent.AGENT_START, self._on_agent)
        trial.add_hook(TrialEvent.AGENT_END, self._on_handoff)
        trial.add_hook(TrialEvent.VERIFICATION_START, self._on_verification)
        trial.add_hook(TrialEvent.CANCEL, self._on_cancel)

    async def _on_world(self, _: TrialHookEvent) -> None:
        self._attempt.on_stage("building the world")

    async def _on_agent(self, _: TrialHookEvent) -> None:
        self._attempt.on_stage("the agent is working")
        self._environment.cut_short = False

    async def _on_handoff(self, event: TrialHookEvent) -> None:
        self._attempt.on_stage("following up")
        # Or Harbor would look for usage in a file that the agent can write, and fail before grading if it is garbage.
        assert event.result.agent_result
        event.result.agent_result.model_usage = {}
        await self._environment.hand_off()

    async def _on_verification(self, event: TrialHookEvent) -> None:
        self._attempt.on_stage("verifying")
        error = event.result.exception_info  # Any error so far is the agent's.
        timed_out = error and error.exception_type == "AgentTimeoutError"
        self._stop_reason = "timeout" if timed_out else "crashed" if error else "completed"

    async def _on_cancel(self, _: TrialHookEvent) -> None:
        self._attempt.on_stage("cancelling")
        self._environment.cut_short, self._stop_reason = True, "cancelled"

    def ending(self) -> Ending:
        result, folder, error = self._trial.result, self._trial.paths.trial_dir, self._environment.failure
        if not error and self._stop_reason is None and result.exception_info:
            error = result.exception_info.exception_message or result.exception_info.exception_type
        if not error and self._stop_reason != "cancelled" and not (folder / store.REPORT).exists():
            output = self._trial.paths.test_stdout_path
            error = (
                f"the verifier wrote no report: {last_error(output.read_text()) if output.exists() else 'no output'}"
            )
        started, collected = bool(result.agent_execution), (folder / store.APP).is_dir()
        return Ending(self._stop_reason or "crashed", started, error, self._environment.spoiled, collected)

    def timings(self) -> dict[str, float | None]:
        result = self._trial.result
        return {
            "world_ready": _seconds(result.environment_setup) if result.agent_setup else None,
            "agent": _seconds(result.agent_execution),
            "follow_up": self._environment.follow_up_seconds,
            "verify": _seconds(result.verifier),
        }


async def run_in_harbor(attempt: Attempt, folder: Path, destination: Path) -> tuple[Ending, dict[str, float | None]]:
    """Leaves Harbor's trial directory in `folder`, from where it will be moved to `destination`."""
    warnings.filterwarnings("ignore", "Task.checksum", DeprecationWarning)  # Harbor warns of its own call.
    trial = await Trial.create(_config(attempt, folder))
    trial.logger.propagate = False
    if isinstance(trial.agent, ManualAgent) and attempt.work:
        trial.agent.work = attempt.work
    run = _Run(attempt, trial)
    with suppress(asyncio.CancelledError):  # The hook has noted it, and the trial still gets its record.
        await trial.run()
    trial.result.trial_uri = destination.as_uri()
    trial.paths.result_path.write_text(trial.result.model_dump_json(indent=4))
    return run.ending(), run.timings()
