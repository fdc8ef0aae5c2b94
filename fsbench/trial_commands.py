"""`fsbench run` and `fsbench regrade`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fsbench.options import DEFAULT_STORE, JsonOption, RuntimeOption, SeedOption, StoreOption, TaskArgument, positive

if TYPE_CHECKING:
    from formats.record import Record

CANCELLED = 130


def report(record: Record, path: Path, as_json: bool) -> None:
    """Print a record. A trial that could not be scored is a failure of the command."""
    from fsbench import records, terminal

    if as_json:
        terminal.show_json(records.document(record, path))
    else:
        records.show(record, path)
    if record.reward is None:
        raise typer.Exit(1)


def run(
    task: TaskArgument,
    agent: Annotated[str, typer.Option(help="oracle (the reference), nop, or script:FILE (a bash script).")],
    seed: SeedOption = 0,
    timeout: Annotated[
        float | None, typer.Option(callback=positive, metavar="S", help="The agent's time, instead of the task's.")
    ] = None,
    runtime: RuntimeOption = "local",
    store: StoreOption = DEFAULT_STORE,
    as_json: JsonOption = False,
) -> None:
    """Run one agent on one task in a live world, and grade the whole episode."""
    from fsbench import preparing, terminal
    from harness import agents
    from harness.attempt import Attempt
    from harness.store import Store
    from harness.trial import run_trial

    found = preparing.runnable_task(task, runtime)
    chosen = agents.resolve(agent, found)
    Store(store).create()
    attempt = Attempt(found, preparing.images_of(found), chosen, seed, timeout, runtime, terminal.stages(chosen.name))
    record, path = preparing.interruptible(run_trial(attempt, Store(store)))
    try:
        report(record, path, as_json)
    finally:
        if record.stop_reason == "cancelled":
            raise typer.Exit(CANCELLED)


def regrade(
    trial: Annotated[str, typer.Argument(help="A trial's folder, or its id in the store.")],
    task: Annotated[str | None, typer.Option(metavar="DIR", help="The task's folder, if it has moved.")] = None,
    runtime: RuntimeOption = "local",
    store: StoreOption = DEFAULT_STORE,
    as_json: JsonOption = False,
) -> None:
    """Check a stored trial's evidence and judge it again. The stored record is left as it is."""
    import asyncio

    from fsbench import preparing
    from harness import regrade as regrading
    from harness.runtimes import RUNTIMES
    from harness.store import Store, read_record

    path = Store(store).find(trial)
    stored = read_record(path)
    found = preparing.runnable_task(str(regrading.task_of(path, stored, task).path), runtime)
    record = asyncio.run(regrading.regrade(path, stored, found, preparing.images_of(found), RUNTIMES[runtime]))
    report(record, path, as_json)
