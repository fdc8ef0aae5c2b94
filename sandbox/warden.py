"""`warden COMMAND...`: runs a container's command, and gives each piece of submitted code a user of its own.

It is for containers that cannot make namespaces. It starts as root with the capabilities SETUID and SETGID, and becomes
the operator at once. The command gets neither capability; it asks on a socket that only the operator can reach.
"""

import itertools
import json
import os
import resource
import select
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

from sandbox import kernel

SOCKET = Path("/tmp/warden.sock")
SCRATCH = "/var/tmp"
TERMINATE, KILL = b"t", b"k"

PROCESSES = 512
"""Of one program, with its threads."""
OOM_SCORE = 900
"""When the container's memory runs out, submitted code is killed before the operator's."""

_OPERATOR = 1000
_FIRST_FOLDER_GROUP = 2000
_USERS = range(20_000, 40_000)
_SWEEP = 'chmod -R u+rwX "$0"/; find "$0" /dev/shm -mindepth 1 -user "$UID" -delete'


def _give(folder: Path, group: int, mode: int) -> None:
    os.setgroups([group])  # An owner may give a folder to any group of its own.
    os.chown(folder, -1, group)
    os.setgroups([])
    folder.chmod(mode)


def _group_of(folder: Path, mode: int, unused: Iterator[int]) -> int:
    """A folder is not written by some programs and only read by others at one time."""
    if folder.stat().st_gid == _OPERATOR:
        _give(folder, next(unused), mode)
    folder.chmod(mode)
    return folder.stat().st_gid


def _free_user(users: Iterator[int]) -> int:
    """A user is taken for as long as its scratch folder exists."""
    for uid in itertools.islice(users, len(_USERS)):
        with suppress(FileExistsError):
            Path(SCRATCH, str(uid)).mkdir(0o700)
            _give(Path(SCRATCH, str(uid)), uid, 0o770)
            return uid
    raise OSError("every user is taken")


@contextmanager
def _signalling_as(uid: int) -> Iterator[None]:
    """With a real user that nobody else has, this can signal that user's processes, and they cannot signal it."""
    os.setresuid(uid + len(_USERS), uid, uid + len(_USERS))
    try:
        with suppress(ProcessLookupError, PermissionError):
            yield
    finally:
        os.setresuid(_OPERATOR, _OPERATOR, _OPERATOR)


def _bound() -> None:
    resource.setrlimit(resource.RLIMIT_NPROC, (PROCESSES, PROCESSES))
    kernel.prctl(kernel.PR_SET_DUMPABLE, 1)  # Or /proc/self stays root's. Its capabilities still keep tracers away.
    Path("/proc/self/oom_score_adj").write_text(str(OOM_SCORE))
    kernel.prctl(kernel.PR_SET_NO_NEW_PRIVS, 1)


def _ward(caller: socket.socket, request: dict[str, Any], output: int, uid: int, groups: list[int]) -> None:
    """Run the program until it ends or the caller hangs up, and then end all that its user has."""
    import subprocess

    scratch = Path(SCRATCH, str(uid))
    child = subprocess.Popen(
        request["argv"],
        env={name: str(scratch) if value is None else value for name, value in request["env"].items()},
        cwd=request["cwd"],
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        user=uid,
        group=uid,
        extra_groups=groups,
        start_new_session=True,
        preexec_fn=_bound,
    )
    os.close(output)
    with suppress(OSError):
        caller.send(json.dumps({"uid": uid}).encode())
        ended = kernel.pidfd_open(child.pid)
        while ended not in select.select([caller.fileno(), ended], [], [])[0] and caller.recv(1) == TERMINATE:
            with _signalling_as(uid):
                os.killpg(child.pid, signal.SIGTERM)
    with _signalling_as(uid):
        os.kill(-1, signal.SIGKILL)
    status = child.wait()
    with suppress(OSError):
        caller.send(str(status if status >= 0 else 128 - status).encode())
    subprocess.run(["/usr/bin/bash", "-c", _SWEEP, scratch], user=uid, group=uid, stderr=subprocess.DEVNULL)
    scratch.rmdir()


def _answer(caller: socket.socket, users: Iterator[int], unused_groups: Iterator[int]) -> None:
    file, output = socket.recv_fds(caller, 1, 2)[1]
    with os.fdopen(file, "rb") as text, os.fdopen(output, "wb"):
        request = json.load(text)
        closed = [path for path in map(Path, request["readable"]) if not path.stat().st_mode & 0o004]
        groups = [_group_of(path, 0o750, unused_groups) for path in closed]
        groups += [_group_of(Path(path), 0o770, unused_groups) for path in request["writable"]]
        uid = _free_user(users)
        if not os.fork():
            try:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                _ward(caller, request, output, uid, groups)
            except Exception as error:
                caller.send(json.dumps({"error": str(error)[:1000]}).encode())
            finally:
                os._exit(0)


def _serve(listener: socket.socket) -> NoReturn:
    import subprocess  # noqa: F401 - Once for all of its children, and after the command has started.

    for descriptor in (0, 1):  # They are the command's.
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    # The kernel counts a user's processes over the whole host, so each container starts somewhere else.
    users = itertools.islice(itertools.cycle(_USERS), int.from_bytes(os.urandom(2)) % len(_USERS), None)
    unused_groups = itertools.count(_FIRST_FOLDER_GROUP)
    while True:
        with listener.accept()[0] as caller, suppress(OSError, ValueError):
            _answer(caller, users, unused_groups)


def main() -> None:
    os.setgroups([])
    os.setresgid(_OPERATOR, _OPERATOR, _OPERATOR)
    kernel.prctl(kernel.PR_SET_KEEPCAPS, 1)
    os.setresuid(_OPERATOR, _OPERATOR, _OPERATOR)
    kernel.keep_capabilities(kernel.CAP_SETUID, kernel.CAP_SETGID)
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(str(SOCKET))
        SOCKET.chmod(0o600)
        listener.listen(128)
        if not os.fork():
            _serve(listener)
    os.execvp(sys.argv[1], sys.argv[1:])
