"""SimCloud's end of the line to the process that plays customers."""

import asyncio
import itertools
import os
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from pydantic import JsonValue

from formats.evidence import Traffic
from formats.operations import LoadSummary, Operation
from formats.shelf import Shelf
from formats.traffic import Order, Report
from sandbox.pipes import read_into
from simcloud.cloud import Cloud
from simcloud.episode.load import Load
from simcloud.guard.monitor import Monitor

_LINE_BYTES = 64 * 2**20


class Customers:
    def __init__(self, cloud: Cloud, monitor: Monitor, process: subprocess.Popen[bytes], seed: int) -> None:
        self.acknowledged = Shelf[JsonValue]()
        """Every write that a customer was told had happened."""
        self.schedule = "initial"
        """The name under which `run` files its operations."""
        self.stay_until = 0.0
        self._cloud, self._monitor, self._process, self._seed = cloud, monitor, process, seed
        self._orders = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[None]] = {}
        self._collectors: dict[str, Callable[[Operation], None]] = {}
        self._started_at: float | None = None
        self._stopping: asyncio.Task[None] | None = None
        self._reader = cloud.spawn("customers", self._read())

    async def run(self, journey: str, arguments: Sequence[Mapping[str, JsonValue]]) -> list[Operation]:
        """Play a journey once for each set of arguments, a few at a time, and return the receipts in that order.

        One call at a time.
        """
        played: list[Operation] = []
        await self._collect(self.schedule, played.append, action="run", journey=journey, arguments=arguments)
        return sorted(played, key=lambda operation: operation.number)

    async def load(self, rate: float, duration: float) -> LoadSummary:
        started, load = time.time(), Load()
        await self._collect(f"load-{next(self._orders)}", load.add, action="load", rate=rate, duration=duration)
        return load.summary(max(time.time() - started, duration))

    async def start(self) -> None:
        await self._order(action="run")  # An empty order: the clock starts only once the process is listening.
        self._started_at = time.time()
        await self._order(action="start", at=self._started_at)

    async def stop(self) -> None:
        """End the scheduled arrivals, and wait for those under way."""
        await asyncio.sleep(max(self.stay_until - time.time(), 0))
        if self._started_at:
            self._stopping = self._stopping or asyncio.create_task(self._stop(self._started_at))
            await asyncio.shield(self._stopping)

    def close(self) -> None:
        self._reader.cancel()
        self._process.kill()

    async def _stop(self, started_at: float) -> None:
        now = time.time()
        await self._order(action="stop", at=now)
        self._cloud.journal.episode.append(Traffic(seed=self._seed, started_at=started_at, ended_at=now))

    async def _collect(self, schedule: str, collector: Callable[[Operation], None], **fields: Any) -> None:
        self._collectors[schedule] = collector
        try:
            await self._order(schedule=schedule, **fields)
        finally:
            del self._collectors[schedule]

    async def _order(self, **fields: Any) -> None:
        order = Order(id=next(self._orders), **fields)
        done = self._waiting[order.id] = asyncio.get_running_loop().create_future()
        # In a thread, because the pipe may be full while the other side waits for us to read.
        with suppress(BrokenPipeError):  # The reader finds that too.
            await asyncio.to_thread(self._send, order)
        await asyncio.wait([done, self._reader], return_when=asyncio.FIRST_COMPLETED)
        if not done.done():
            raise RuntimeError("the customers' process has ended")
        done.result()

    def _send(self, order: Order) -> None:
        assert self._process.stdin
        self._process.stdin.write(order.model_dump_json().encode() + b"\n")
        self._process.stdin.flush()

    async def _read(self) -> None:
        reader = asyncio.StreamReader(_LINE_BYTES)
        assert self._process.stdout
        await read_into(reader, os.dup(self._process.stdout.fileno()))
        async for line in reader:
            report = Report.model_validate_json(line)
            if report.operation:
                self._monitor.on_operation(report.operation)
                self.acknowledged.update(report.operation.writes)
                if collector := self._collectors.get(report.operation.schedule):
                    collector(report.operation)
            elif report.control:
                self._monitor.on_control(report.control)
            elif report.done and report.done.error:
                self._waiting.pop(report.done.order).set_exception(RuntimeError(report.done.error))
            elif report.done:
                self._waiting.pop(report.done.order).set_result(None)
        raise RuntimeError("the customers' process ended early")
