"""Submitted code, as the child of a process that itself runs in a container. `nested` and `warded` start it."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class View:
    """What a program gets besides the system's folders and a `TMPDIR` of its own, each under its own path."""

    cwd: Path = Path("/")
    readable: Sequence[Path] = ()
    writable: Sequence[Path] = ()
    """A folder that other programs must not see has to be closed to other users."""


class Confined(ABC):
    """A program and all that it starts. They end when the program does, or when this process does."""

    output: asyncio.StreamReader
    """Standard output and error. Whoever starts the program must read it to its end."""

    @property
    @abstractmethod
    def running(self) -> bool: ...

    @abstractmethod
    async def wait(self) -> int: ...

    @abstractmethod
    def cpu_seconds(self) -> float: ...

    @abstractmethod
    def terminate(self) -> None:
        """Send SIGTERM to the program's process group."""

    @abstractmethod
    def kill(self) -> None: ...

    async def stop(self, grace: float) -> None:
        try:
            self.terminate()
            with suppress(TimeoutError):
                await asyncio.wait_for(self.wait(), grace)
        finally:
            self.kill()
        await self.wait()


Confine = Callable[[View, Sequence[str], Mapping[str, str]], Awaitable[Confined]]
"""Starts a program, given by its absolute path, with these variables."""


class CpuMeter:
    def __init__(self) -> None:
        self._last: dict[Confined, float] = {}

    def rise(self, processes: Iterable[Confined]) -> float:
        """The CPU seconds that these have used since the last call."""
        earlier, self._last = self._last, {process: process.cpu_seconds() for process in processes}
        return sum(max(seconds - earlier.get(process, 0), 0) for process, seconds in self._last.items())
