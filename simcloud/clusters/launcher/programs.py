"""Running the host's programs and Kubernetes's own."""

import asyncio
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from sandbox.cgroups import Cgroups
from sandbox.nodes import PATH
from simcloud.kit.errors import FailedError

FILES = Path(__file__).with_name("files")

_ENVIRONMENT = {"PATH": PATH, "GOGC": "40"}  # Go's heaps then grow by 40% between collections, and not by 100%.
_JOIN = 'while [[ $1 != -- ]]; do echo 0 >"$1" || exit; shift; done; exec "${@:2}"'
_KEPT_CHUNKS = 20
_QUOTED_BYTES = 1500


async def run(*argv: str | Path, text: str = "") -> str:
    process = await asyncio.create_subprocess_exec(
        *argv,
        env=_ENVIRONMENT,
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    output, errors = await process.communicate(text.encode())
    if process.returncode:
        raise FailedError(f"{argv[0]} failed: {errors.decode(errors='replace').strip()[:_QUOTED_BYTES]}")
    return output.decode()


class Server:
    """A program that runs in cgroups until the launcher ends. Only the end of its errors is kept."""

    def __init__(self, name: str, process: asyncio.subprocess.Process) -> None:
        self.name, self.process = name, process
        self._errors: deque[bytes] = deque(maxlen=_KEPT_CHUNKS)
        self._reading = asyncio.create_task(self._read())

    @classmethod
    async def start(cls, name: str, cgroups: Cgroups, argv: Sequence[str | Path], output: int) -> Self:
        process = await asyncio.create_subprocess_exec(
            *("bash", "-c", _JOIN, name, *cgroups.entrances, "--", *argv),
            env=_ENVIRONMENT,
            stdin=asyncio.subprocess.PIPE,
            stdout=output,
            stderr=asyncio.subprocess.PIPE,
        )
        return cls(name, process)

    @property
    def running(self) -> bool:
        return self.process.returncode is None

    @property
    def last_words(self) -> str:
        return f"{self.name}: {b''.join(self._errors)[-_QUOTED_BYTES:].decode(errors='replace').strip()}"

    async def _read(self) -> None:
        assert self.process.stderr
        while chunk := await self.process.stderr.read(2**12):
            self._errors.append(chunk)
