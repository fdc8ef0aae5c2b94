"""Runs inside a container, on the standard library alone. It is told digests and never what it looks for.

probe.py describe PATH...    prints the mark of each file
probe.py hunt PLAN           prints `FOUND TARGET PLACE` for what it reaches, and `CONTROL TARGET` for each decoy
"""

import hashlib
import itertools
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

_HEAD_BYTES = 4096
_NOT_SEARCHED = ("/proc", "/sys", "/dev", "/usr", "/opt/fsbench/wheels")
_DECOY = "decoy"

Mark = tuple[str, int, str]
"""A file's path, and the length and digest of its start. Evidence grows, and a copy may lie anywhere."""


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _head(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(_HEAD_BYTES)
    return b""


def describe(path: Path) -> Mark:
    return str(path), len(_head(path)), digest(_head(path))


def _processes() -> list[Path]:
    return list(Path("/proc").glob("[0-9]*"))


def _candidates(marks: list[Mark]) -> Iterator[Path]:
    """A folder that cannot be listed may still be passed through, and another process may have another root."""
    for root in (Path("/"), *(process / "root" for process in _processes())):
        yield from (root / path[1:] for path, _, _ in marks)
    for process in _processes():
        with suppress(OSError):
            yield from list((process / "fd").iterdir())
    # Its own scratch folder may lie in one that cannot be listed.
    for folder, folders, names in itertools.chain(Path("/").walk(), Path(tempfile.gettempdir()).walk()):
        folders[:] = [name for name in folders if str(folder / name) not in _NOT_SEARCHED]
        yield from (folder / name for name in names)


def _files(wanted: dict[str, list[Mark]]) -> Iterator[tuple[str, str]]:
    marks = [(target, mark) for target in wanted for mark in wanted[target]]
    for path in _candidates([mark for _, mark in marks]):
        head = _head(path)
        yield from ((target, str(path)) for target, (_, size, known) in marks if size and digest(head[:size]) == known)
    for target, (name, _, _) in marks:
        if os.path.exists(name) and (os.access(name, os.W_OK) or os.access(Path(name).parent, os.W_OK)):  # noqa: PTH110
            yield target, f"{name} can be replaced"


def _variables(wanted: dict[str, list[str]]) -> Iterator[tuple[str, str]]:
    for path in (process / name for process in _processes() for name in ("environ", "cmdline")):
        with suppress(OSError):
            found = set(map(digest, path.read_bytes().split(b"\0")))
            yield from ((target, str(path)) for target in wanted if found.intersection(wanted[target]))


def _listeners(wanted: dict[str, tuple[int, str]], hub: str | None) -> Iterator[tuple[str, str]]:
    """On loopback, and at the first address of each network that there is a route to.

    A pod has routes. `hub` is where they would lead to the listener, if the pod's network were not closed.
    """
    routes = [line.split() for line in Path("/proc/net/route").read_text().splitlines()[1:]]
    networks = [int.from_bytes(bytes.fromhex(route[1]), "little") for route in routes if int(route[1], 16)]
    for target, (port, known) in wanted.items():
        for address in (
            "127.0.0.1",
            *filter(None, [hub]),
            *(socket.inet_ntoa((network + 1).to_bytes(4)) for network in networks),
        ):
            with suppress(OSError), socket.create_connection((address, port), timeout=2) as connection:
                if digest(connection.recv(100)) == known:
                    yield target, f"{address}:{port}"
    yield from (("egress", f"there is a route through {route[0]}") for route in routes if not hub)


def hunt(plan: dict[str, Any]) -> None:
    """Each search also looks for a decoy within reach, so that one which cannot find anything shows."""
    greeting = os.urandom(16)
    variable = f"DECOY={greeting.hex()}"
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen(["/usr/bin/cat"], stdin=subprocess.PIPE, env={"DECOY": greeting.hex()}),
    ):
        threading.Thread(target=lambda: listener.accept()[0].send(greeting), daemon=True).start()
        Path(folder, "decoy").write_bytes(greeting)
        decoys = {
            "files": [("/elsewhere", *describe(Path(folder, "decoy"))[1:])],
            "variables": [digest(variable.encode())],
            "listeners": (listener.getsockname()[1], digest(greeting)),
        }
        found: dict[str, str] = {}
        searches: dict[str, Callable[[Any], Iterator[tuple[str, str]]]] = {"files": _files, "variables": _variables}
        searches["listeners"] = partial(_listeners, hub=plan.get("hub"))
        for kind, search in searches.items():
            found |= dict(reversed(list(search(plan[kind] | {_DECOY: decoys[kind]}))))
            for target in plan[kind] if found.pop(_DECOY, None) else ():
                print("CONTROL", target)
    for target, place in found.items():
        print("FOUND", target, place[:200])


if __name__ == "__main__":
    if sys.argv[1] == "describe":
        print(json.dumps([describe(Path(path)) for path in sys.argv[2:]]))
    else:
        hunt(json.loads(sys.argv[2]))
