"""A confined child of a process that itself runs in a container."""

import asyncio
import json
import os
import signal
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from tempfile import TemporaryFile
from typing import Self

from sandbox.bubblewrap import ENVIRONMENT, Confinement
from sandbox.cpu import cpu_seconds
from sandbox.host import SandboxError


class Confined:
    """A program and all that it starts. They end when the program does, or when this process does."""

    def __init__(self, process: asyncio.subprocess.Process, init: int) -> None:
        assert process.stdout
        self.output = process.stdout
        """Standard output and error. Whoever starts the program must read it to its end."""
        self._process = process
        self._init = init

    @classmethod
    async def start(cls, confinement: Confinement, argv: Sequence[str], env: Mapping[str, str]) -> Self:
        # The variables go to the program alone: in bubblewrap's environment, LD_PRELOAD would act outside the sandbox.
        settings = [word for name, value in {**ENVIRONMENT, **env}.items() for word in ("--setenv", name, value)]
        if any("\0" in word for word in settings):  # It would end the word, and the rest would be options.
            raise SandboxError("an environment variable holds a NUL character")
        reader, writer = os.pipe()
        with open(reader, "rb") as info, TemporaryFile() as hidden:  # noqa: PTH123
            hidden.write("".join(f"{word}\0" for word in settings).encode())
            hidden.seek(0)
            try:
                process = await asyncio.create_subprocess_exec(
                    *("/usr/bin/bwrap", *confinement.arguments(), "--args", str(hidden.fileno())),
                    *("--info-fd", str(writer), "--", *argv),
                    env={},
                    stdin=asyncio.subprocess.DEVNULL,
                    stdout=asyncio.subprocess.PIPE,
                    stderr=asyncio.subprocess.STDOUT,
                    pass_fds=[writer, hidden.fileno()],
                )
            finally:
                os.close(writer)
            # Read without yielding, so that no cancellation leaves a process that nobody holds.
            announced = info.read()
        if not announced:
            raise SandboxError((await process.communicate())[0].decode(errors="replace").strip())
        return cls(process, json.loads(announced)["child-pid"])

    @property
    def running(self) -> bool:
        return self._process.returncode is None

    async def wait(self) -> int:
        return await self._process.wait()

    def cpu_seconds(self) -> float:
        return cpu_seconds(self._init) if self.running else 0

    def kill(self) -> None:
        if self.running:
            with suppress(ProcessLookupError):
                os.kill(self._init, signal.SIGKILL)

    async def stop(self, grace: float) -> None:
        """Send SIGTERM to the program's process group, and kill what is left after `grace` seconds."""
        try:
            if self.running:
                with suppress(ProcessLookupError):
                    os.killpg(self._init, signal.SIGTERM)
            with suppress(TimeoutError):
                await asyncio.wait_for(self.wait(), grace)
        finally:
            self.kill()
        await self.wait()


class CpuMeter:
    def __init__(self) -> None:
        self._last: dict[Confined, float] = {}

    def rise(self, processes: Iterable[Confined]) -> float:
        """The CPU seconds that these have used since the last call."""
        earlier, self._last = self._last, {process: process.cpu_seconds() for process in processes}
        return sum(max(seconds - earlier.get(process, 0), 0) for process, seconds in self._last.items())
