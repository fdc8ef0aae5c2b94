"""Confining submitted code in namespaces of its own, where a container may make them."""

import asyncio
import json
import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from tempfile import TemporaryFile

from sandbox.bubblewrap import BWRAP, ENVIRONMENT, Confinement
from sandbox.confined import Confined, View
from sandbox.cpu import cpu_seconds
from sandbox.host import SandboxError
from sandbox.warden import OOM_SCORE, PROCESSES, SCRATCH

_BOUNDS = ("/usr/bin/prlimit", f"--nproc={PROCESSES}", "--", "/usr/bin/choom", "-n", str(OOM_SCORE), "--")


class _Nested(Confined):
    def __init__(self, process: asyncio.subprocess.Process, init: int) -> None:
        assert process.stdout
        self.output, self._process, self._init = process.stdout, process, init

    @property
    def running(self) -> bool:
        return self._process.returncode is None

    async def wait(self) -> int:
        return await self._process.wait()

    def cpu_seconds(self) -> float:
        return cpu_seconds(self._init) if self.running else 0

    def terminate(self) -> None:
        if self.running:
            with suppress(ProcessLookupError):
                os.killpg(self._init, signal.SIGTERM)

    def kill(self) -> None:
        if self.running:
            with suppress(ProcessLookupError):
                os.kill(self._init, signal.SIGKILL)


async def confine(view: View, argv: Sequence[str], env: Mapping[str, str]) -> Confined:
    scratch = f"{SCRATCH}/own"
    confinement = Confinement(
        readable={str(path): path for path in view.readable},
        writable={str(path): path for path in view.writable},
        cwd=str(view.cwd),
        scratch=scratch,
    )
    # The variables go to the program alone: in bubblewrap's environment, LD_PRELOAD would act outside the sandbox.
    variables = {**ENVIRONMENT, "HOME": scratch, "TMPDIR": scratch, **env}
    settings = [word for name, value in variables.items() for word in ("--setenv", name, value)]
    if any("\0" in word for word in (*settings, *argv)):  # It would end the word, and the rest would be options.
        raise SandboxError("embedded null byte")
    reader, writer = os.pipe()
    with open(reader, "rb") as info, TemporaryFile() as hidden:  # noqa: PTH123
        hidden.write("".join(f"{word}\0" for word in settings).encode())
        hidden.seek(0)
        try:
            process = await asyncio.create_subprocess_exec(
                *(f"/{BWRAP}", *confinement.arguments(), "--args", str(hidden.fileno())),
                *("--info-fd", str(writer), "--", *_BOUNDS, *argv),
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
    return _Nested(process, json.loads(announced)["child-pid"])
