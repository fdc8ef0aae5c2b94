"""A live world, from the host: three containers, and the operator's calls into them."""

import asyncio
import itertools
import json
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from typing import Any

from formats.image import ImageName
from formats.pulse import Pulse
from harness.limits import Watch
from harness.runtimes.protocol import CREDENTIALS, OPERATOR, Executor, Group, Shared
from sandbox.host import SandboxError
from sandbox.output import Completed, captured

_PULSE_SECONDS = 2
_HANDOFF_SECONDS = 120


class WorldError(Exception):
    """The operator's side of a world failed."""


def last_error(output: str) -> str:
    """The message of the last Python traceback in `output`, without its frames."""
    lines = output.rpartition("Traceback (most recent call last):\n")[2].splitlines()
    return "\n".join(itertools.dropwhile(lambda line: line.startswith(" "), lines))[:2000].strip()


async def operate(
    executor: Executor, service: ImageName, command: str, request: object = None, container: ImageName | None = None
) -> Any:
    """Call a service's operator API, by default in its own container."""
    argv = ["simcloud-operator", service, command, "-"]
    done = await captured(partial(executor.run, container or service, argv), json.dumps(request).encode())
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
    def __init__(self, group: Group, watch: Watch, seed: int) -> None:
        self.ready = self._working = False
        self._group, self._watch, self._seed = group, watch, seed
        self._services: dict[ImageName, asyncio.Task[Completed]] = {}

    async def start(self) -> None:
        await asyncio.gather(
            self._start_service("simcloud", [OPERATOR, CREDENTIALS]),
            self._start_service("simsaas", [OPERATOR]),
        )
        await self._group.start("agent", [Shared(CREDENTIALS.volume, CREDENTIALS.path, writable=False)])
        ready = asyncio.create_task(operate(self._group, "simcloud", "ready"))
        try:
            await asyncio.wait([ready, *self._services.values()], return_when=asyncio.FIRST_COMPLETED)
            if failure := self.failure():
                raise WorldError(failure)
            ready.result()
        finally:
            ready.cancel()
        self.ready = self._working = True
        for container in ("agent", *self._services):
            self._watch.begin(container)

    async def hand_off(self) -> None:
        """Kill the agent's whole tree, then revoke what it held. An idle container is left on the same files."""
        if not self._working:
            return
        self._working = False
        await self._watch.end("agent")
        await self._group.stop("agent")
        await asyncio.gather(self._revoke(), self._group.start("agent"))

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
        await asyncio.gather(*map(self._group.stop, self._services))
        ended = await asyncio.gather(*self._services.values(), return_exceptions=True)
        return {
            name: done.stdout + done.stderr if isinstance(done, Completed) else str(done)
            for name, done in zip(self._services, ended, strict=True)
        }

    async def _revoke(self) -> None:
        # SimCloud has died or hangs, which its evidence will show.
        with suppress(WorldError, SandboxError, TimeoutError):
            async with asyncio.timeout(_HANDOFF_SECONDS):
                await operate(self._group, "simcloud", "hand-off", self._watch.agents_cpu().model_dump())

    async def _start_service(self, name: ImageName, shared: list[Shared]) -> None:
        await self._group.start(name, shared)
        argv, env = [name, "--evidence", f"/evidence/{name}"], {"SIMCLOUD_SEED": str(self._seed)}
        self._services[name] = asyncio.create_task(captured(partial(self._group.run, name, argv, env=env)))
