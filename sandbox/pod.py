"""A pod: sandboxes that share one network with no way out, and that die with the process that opened it."""

import asyncio
import json
import os
import socket
import sys
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from sandbox.bubblewrap import ENVIRONMENT, Confinement
from sandbox.host import HostRefusedError, SandboxError
from sandbox.keeper import HOST_UID, MAX_MESSAGE_BYTES, SHARE
from sandbox.output import Capture

Stdio = tuple[int, int, int]

_SOCKET = "keeper.sock"
# As a namespace's first process, bash reaps orphans and ignores every signal from inside.
_IDLE = ("/usr/bin/bash", "--norc", "-c", "echo; exec &>/dev/null; while :; do sleep infinity & wait; done")


def lend(folder: Path) -> None:
    """Let sandboxes write in `folder` and below. Only root's sandboxes run as someone else."""
    if os.getuid() == 0:
        for parent, folders, files in os.walk(folder):
            for name in (".", *folders, *files):
                os.lchown(f"{parent}/{name}", HOST_UID, HOST_UID)


@contextmanager
def short_address(file: Path) -> Iterator[str]:
    """A name for a socket file that fits a socket address, however long its folder's path is."""
    handle = os.open(file.parent, os.O_PATH)
    try:
        yield f"/proc/self/fd/{handle}/{file.name}"
    finally:
        os.close(handle)


async def readable(connection: socket.socket) -> None:
    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(connection, ready.set)
    try:
        await ready.wait()
    finally:
        loop.remove_reader(connection)


@dataclass(frozen=True)
class Bounds:
    """What holds a sandbox's programs to its limits."""

    entrances: Sequence[Path] = ()
    """Of its cgroups."""
    processes: int | None = None
    """As a resource limit, where no cgroup counts them."""


_UNBOUNDED = Bounds()


@dataclass(frozen=True)
class Sandbox:
    """A sandbox that idles until it is stopped, and that programs can be run in."""

    init: int
    """Its first process, as the keeper numbers it."""
    ended: asyncio.Task[int]


@dataclass(frozen=True)
class Pod:
    folder: Path
    """Holds the keeper's socket. Whoever can enter it can use the pod."""
    share: Path
    """The host folder below which bubblewrap, the layers and all mounts lie."""

    @classmethod
    @asynccontextmanager
    async def open(cls, folder: Path, share: Path) -> AsyncIterator[Self]:
        # A Python that was moved after it was built finds its own library so.
        libraries = {name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"}
        with (
            socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener,
            short_address(folder / _SOCKET) as address,
        ):
            listener.bind(address)
            Path(address).chmod(0o600)
            listener.listen(128)
            keeper = await asyncio.create_subprocess_exec(
                *(sys.executable, "-S", "-P", "-m", "sandbox.keeper", str(share), str(listener.fileno())),
                env={"PYTHONPATH": str(Path(__file__).parent.parent), **libraries},
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.STDOUT,
                pass_fds=[listener.fileno()],
                start_new_session=True,  # Ctrl-C goes to the owner, which ends the pod in order.
            )
        assert keeper.stdin and keeper.stdout
        try:
            greeting = (await keeper.stdout.readline()).decode().strip()
            if greeting != "ready":
                raise HostRefusedError(greeting)
            yield cls(folder, share)
        finally:
            keeper.stdin.close()
            await keeper.wait()
            (folder / _SOCKET).unlink(missing_ok=True)

    async def run(self, bwrap: Path, confinement: Confinement, argv: Sequence[str], stdio: Stdio) -> int:
        """Run a program in a sandbox of its own, and return its exit status. Cancelling ends it."""
        return await self._run([*self._command(bwrap, confinement), "--", *argv], stdio)

    async def start(self, bwrap: Path, confinement: Confinement) -> Sandbox:
        argv = [*self._command(bwrap, confinement), "--as-pid-1", "--info-fd", "3", "--", *_IDLE]
        with Path(os.devnull).open("rb") as nothing, Capture() as out, Capture() as errors, Capture() as info:
            ended = asyncio.create_task(self._run(argv, (nothing.fileno(), out.fd, errors.fd, info.fd)))
            greeted = asyncio.create_task(out.started.wait())
            await asyncio.wait([ended, greeted], return_when=asyncio.FIRST_COMPLETED)
            greeted.cancel()
        if ended.done():
            raise SandboxError(f"bubblewrap exited with status {ended.result()}: {errors.text.strip()}")
        return Sandbox(json.loads(info.text)["child-pid"], ended)

    async def enter(
        self, init: int, argv: Sequence[str], stdio: Stdio, env: Mapping[str, str], cwd: str, bounds: Bounds
    ) -> int:
        """Run a program in a started sandbox. Cancelling ends its process group."""
        return await self._run(["/usr/bin/env", "--", *argv], stdio, {**ENVIRONMENT, **env}, cwd, init, bounds)

    async def stop(self, sandbox: Sandbox) -> None:
        """Returns once every process in it is gone."""
        with suppress(SandboxError):  # It had ended already.
            await self._ask({"action": "kill", "init": sandbox.init})
        with suppress(SandboxError):
            await sandbox.ended

    async def cpu_seconds(self, sandbox: Sandbox) -> float:
        return float((await self._ask({"action": "cpu", "init": sandbox.init}))["seconds"])

    async def make_disk(self, folder: Path, options: str, content: Mapping[str, Sequence[Path]]) -> None:
        """Mount a tmpfs that only the pod sees. Each of its subfolders starts as a copy of some of the host's."""
        sources = {name: [str(self._seen(path)) for path in paths] for name, paths in content.items()}
        await self._ask(
            {"action": "make disk", "folder": str(self._seen(folder)), "options": options, "content": sources}
        )

    async def disk(self, folder: Path) -> list[int]:
        """Its size, free bytes and free files."""
        return list((await self._ask({"action": "disk", "folder": str(self._seen(folder))}))["disk"])

    async def listen(self, port: int) -> socket.socket:
        """A socket on the pod's loopback, for a server outside it: the only way out."""
        return socket.socket(fileno=(await self._ask({"action": "listen", "port": port}))["descriptors"][0])

    def _seen(self, path: Path) -> Path:
        return SHARE / path.relative_to(self.share)

    def _command(self, bwrap: Path, confinement: Confinement) -> list[str]:
        seen = self._seen
        inside = replace(
            confinement,
            layers=[seen(layer) for layer in confinement.layers],
            readable={target: seen(source) for target, source in confinement.readable.items()},
            writable={target: seen(source) for target, source in confinement.writable.items()},
        )
        return [str(seen(bwrap)), *inside.arguments()]

    async def _run(
        self,
        argv: Sequence[str],
        descriptors: Sequence[int],
        env: Mapping[str, str] = ENVIRONMENT,
        cwd: str = "/",
        inside: int | None = None,
        bounds: Bounds = _UNBOUNDED,
    ) -> int:
        request: dict[str, object] = {"action": "run", "argv": argv, "env": env, "cwd": cwd, "inside": inside}
        request |= {"entrances": len(bounds.entrances), "processes": bounds.processes}
        with ExitStack() as opened:
            entrances = [opened.enter_context(path.open("wb")).fileno() for path in bounds.entrances]
            status = int((await self._ask(request, [*descriptors, *entrances]))["exit"])
        return status if status >= 0 else 128 - status

    async def _ask(self, request: Mapping[str, object], descriptors: Sequence[int] = ()) -> Any:
        message = json.dumps(request, ensure_ascii=False).encode()
        if len(message) > MAX_MESSAGE_BYTES:
            raise SandboxError(f"a command and its environment may take {MAX_MESSAGE_BYTES:,} bytes at most")
        try:
            with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as keeper:
                with short_address(self.folder / _SOCKET) as address:
                    keeper.connect(address)
                socket.send_fds(keeper, [message], descriptors)
                await readable(keeper)
                answer, received, _, _ = socket.recv_fds(keeper, MAX_MESSAGE_BYTES, 1)
        except OSError as error:
            raise SandboxError(f"the pod cannot be reached: {error.strerror}") from None
        reply = json.loads(answer) if answer else {"error": "the pod has ended"}
        if "error" in reply:
            raise SandboxError(reply["error"])
        return {**reply, "descriptors": received}
