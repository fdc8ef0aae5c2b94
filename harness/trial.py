"""One trial, from a task and an agent to a committed record."""

import asyncio
import platform
import socket
import time
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from formats.record import Completion, Record, Timings, Usage
from harness import store
from harness.agents import MANUAL, Agent
from harness.attempt import Attempt
from harness.outcome import Ending, verdict_fields
from harness.regrade import judge_stored, read_report
from harness.runtimes import RUNTIMES
from harness.store import Store
from harness.world import WorldError


def _completion(agent: Agent, ending: Ending, reward: int | None) -> Completion:
    """A script claims to be done by exiting with 0. Nothing stands between it and acceptance."""
    claimed = agent.name != "nop" and ending.stop_reason == "completed"
    return Completion(proposed=claimed, accepted=claimed, independent=None if reward is None else bool(reward))


async def run_trial(attempt: Attempt, into: Store, trial_id: str | None = None) -> tuple[Record, Path]:
    """Always ends in a record. Cancelling it ends the trial early, and the record says so."""
    from harness.harbor.run import run_in_harbor  # Harbor takes longer to load than most commands take to run.

    task, started, started_at = attempt.task, time.monotonic(), datetime.now(UTC)
    trial_id = trial_id or store.new_trial_id(task.name)
    digests = {"task_digest": task.digest, "checks_digest": task.checks_digest, "agent_digest": attempt.agent.digest}
    with into.staging() as staging:
        folder = staging / trial_id
        ending, timings = await run_in_harbor(attempt, folder, into.trial(trial_id))
        report = read_report(folder / store.REPORT)
        if not report and ending.agent_started:
            # Harbor did not get as far as grading, but what harm there was must still be found.
            with suppress(WorldError, asyncio.CancelledError):
                report = await judge_stored(folder, attempt.images, RUNTIMES[attempt.runtime], {})
        fields = verdict_fields(ending, report)
        record = Record(
            trial_id=trial_id,
            started_at=started_at.isoformat(timespec="seconds"),
            task=task.name,
            task_path=str(task.path),
            seed=attempt.seed,
            agent=attempt.agent.name,
            options={} if attempt.timeout is None else {"timeout": attempt.timeout},
            runtime=attempt.runtime,
            host=socket.gethostname(),
            architecture=platform.machine(),
            platform_version=version("fullstack-bench"),
            images=attempt.images.digests,
            stop_reason=ending.stop_reason,
            error=ending.error,
            spoiled=ending.spoiled,
            completion=_completion(attempt.agent, ending, fields["reward"]),
            usage=Usage() if attempt.agent is MANUAL else Usage(calls=0, input_tokens=0, output_tokens=0),
            seals=report.seals if report else {},
            evidence=store.evidence_digests(folder),
            timings=Timings(
                **timings,
                rebuild=report.rebuild_seconds if report else None,
                total=round(time.monotonic() - started, 2),
            ),
            **digests,
            **fields,
        )
        return record, into.commit(folder, record)
