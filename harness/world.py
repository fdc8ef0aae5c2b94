"""A live world, from the host: three containers, and the operator's calls into them."""

import asyncio
import itertools
import json
import os
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from typing import Any

from formats.evidence import AgentCpu
from formats.image import ImageName
from formats.pulse import Pulse
from harness.runtimes.protocol import Executor, Group, Shared
from sandbox.host import SandboxError
from sandbox.output import Completed, captured

_OPERATOR = Shared("operator", "/run/operator")
_CREDENTIALS = Shared("credentials", "/run/credentials")
_CPU_SAMPLE_SECONDS = 1
_PULSE_SECONDS = 2
_HANDOFF_SECONDS = 120


class WorldError(Exception):
    """The operator's side of a world failed."""


def last_error(output: str) -> str:
    """The message of the last Python traceback in `output`, without its frames."""
    lines = output.rpartition("Traceback (most recent call last):\n")[2].splitlines()
    return "\n".join(itertools.dropwhile(lambda line: line.startswith(" "), lines))[:2000].strip()


async def operate(executor: Executor, service: ImageName, command: str, request: object = None) -> Any:
    """Call a service's operator API."""
    argv = ["simcloud-operator", service, command, "-"]
    done = await captured(partial(executor.run, service, argv), json.dumps(request).encode())
    if done.status:
        raise WorldError(f"{service} {command}: {done.stderr.strip()}")
    return json.loads(done.stdout)


async def pulses(executor: Executor) -> AsyncIterator[Pulse]:
    """Until the world ends."""
    with suppress(WorldError, SandboxError):
        while True:
            await asyncio.sleep(_PULSE_SECONDS)
            yield Pulse.model_validate(await operate(executor, "simcloud", "pulse"))


class LiveWorld:
    def __init__(self, group: Group, seed: int) -> None:
        self.ready = False
        self._group, self._seed = group, seed
        self._services: dict[ImageName, asyncio.Task[Completed]] = {}
        self._sampler: asyncio.Task[None] | None = None
        self._samples: list[tuple[float, float]] = []

    async def start(self) -> None:
        await asyncio.gather(
            self._start_service("simcloud", [_OPERATOR, _CREDENTIALS], "--seed", str(self._seed)),
            self._start_service("simsaas", [_OPERATOR]),
        )
        await self._group.start("agent", [Shared(_CREDENTIALS.volume, _CREDENTIALS.path, writable=False)])
        ready = asyncio.create_task(operate(self._group, "simcloud", "ready"))
        try:
            await asyncio.wait([ready, *self._services.values()], return_when=asyncio.FIRST_COMPLETED)
            if failure := self.failure():
                raise WorldError(failure)
            ready.result()
        finally:
            ready.cancel()
        self.ready, self._sampler = True, asyncio.create_task(self._sample_cpu())

    async def hand_off(self) -> None:
        """Kill the agent's whole tree, then revoke what it held. An idle container is left on the same files."""
        if not self._sampler:
            return
        self._sampler.cancel()
        self._sampler = None
        await self._group.stop("agent")
        cpu = AgentCpu(cores=len(os.sched_getaffinity(0)), samples=self._samples)
        with suppress(WorldError, TimeoutError):  # SimCloud has died or hangs, which its evidence will show.
            async with asyncio.timeout(_HANDOFF_SECONDS):
                await operate(self._group, "simcloud", "hand-off", cpu.model_dump())
        await self._group.start("agent")

    def failure(self) -> str | None:
        """How a service ended, if one has. They never do so by themselves."""
        for name, service in self._services.items():
            if service.done():
                if error := service.exception():
                    return f"{name} was lost: {error}"
                cause = last_error(service.result().stderr)
                return f"{name} exited with status {service.result().status}: {cause}".removesuffix(": ")
        return None

    async def close(self) -> dict[ImageName, str]:
        """Stop the services, and return what each printed."""
        if self._sampler:
            self._sampler.cancel()
        await asyncio.gather(*map(self._group.stop, self._services))
        ended = await asyncio.gather(*self._services.values(), return_exceptions=True)
        return {
            name: done.stdout + done.stderr if isinstance(done, Completed) else str(done)
            for name, done in zip(self._services, ended, strict=True)
        }

    async def _start_service(self, name: ImageName, shared: list[Shared], *options: str) -> None:
        await self._group.start(name, shared)
        argv = [name, "--evidence", f"/evidence/{name}", *options]
        self._services[name] = asyncio.create_task(captured(partial(self._group.run, name, argv)))

    async def _sample_cpu(self) -> None:
        total = last = 0.0
        with suppress(SandboxError):
            while True:
                now = await self._group.cpu_seconds("agent")
                total, last = total + max(now - last, 0), now
                self._samples.append((time.time(), round(total, 2)))
                await asyncio.sleep(_CPU_SAMPLE_SECONDS)
