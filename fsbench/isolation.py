"""`fsbench isolation`."""

import typer

from fsbench.options import DEFAULT_STORE, JsonOption, RuntimeOption, StoreOption, TaskArgument

_STYLES = {"denied": ("denied", "green"), "breach": ("BREACH", "bold red"), "unknown": ("unknown", "yellow")}


def isolation(
    task: TaskArgument, runtime: RuntimeOption = None, store: StoreOption = DEFAULT_STORE, as_json: JsonOption = False
) -> None:
    """Try each boundary of a task's images from each place where untrusted code runs, and store the receipt."""
    import asyncio
    import socket
    from datetime import UTC, datetime
    from importlib.metadata import version

    from rich.text import Text

    from formats.isolation import TARGETS, IsolationReceipt
    from fsbench import preparing, terminal
    from harness.isolation.run import run_probes
    from harness.runtimes import RUNTIMES
    from harness.store import Store

    found, runtime = preparing.runnable_task(task), preparing.runtime_of(runtime)
    Store(store).create()
    images, started_at = preparing.images_of(found, runtime), datetime.now(UTC)
    probes = asyncio.run(run_probes(found, images, RUNTIMES[runtime], terminal.note))
    receipt = IsolationReceipt(
        task=found.name,
        task_digest=found.digest,
        images=images.digests,
        runtime=runtime,
        runtime_detail=asyncio.run(RUNTIMES[runtime].check()),
        host=socket.gethostname(),
        platform_version=version("fullstack-bench"),
        started_at=started_at.isoformat(timespec="seconds"),
        passed=all(probe.result == "denied" for probe in probes),
        probes=probes,
    )
    path = Store(store).keep_receipt(receipt)
    if as_json:
        terminal.show_json({**receipt.model_dump(mode="json"), "path": str(path)})
    else:
        rows: dict[str, list[str | Text]] = {}
        for probe in probes:
            rows.setdefault(probe.vantage, [probe.vantage]).append(Text(*_STYLES[probe.result]))
        terminal.show(terminal.table([f"On {runtime}, from", *TARGETS], rows.values()), "")
        terminal.show(
            *(f"{probe.vantage}, {probe.target}: {probe.detail}" for probe in probes if probe.detail), str(path)
        )
    if not receipt.passed:
        raise typer.Exit(1)
