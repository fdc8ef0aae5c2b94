"""Cgroups for a sandbox, with each controller that this user may have."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

_ROOT = Path("/sys/fs/cgroup")
_LEDGER = "cgroups"
_EMPTYING_SECONDS = 10


def _parents() -> Iterator[Path]:
    """Version 1 has a tree for each controller. In version 2 a cgroup with processes can have no children."""
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if {"cpu", "memory", "pids"} & set(controllers.split(",")):
            yield _ROOT / controllers / path[1:]
        elif not controllers and (_ROOT / "cgroup.controllers").exists():
            yield _ROOT / Path(path[1:]).parent


@dataclass(frozen=True)
class Cgroups:
    folders: list[Path]

    @classmethod
    def create(cls, owner: Path, name: str, settings: Mapping[str, object]) -> Self:
        """A setting whose file is absent is left out. They are noted in the folder `owner`, for `remove_all`."""
        folders = []
        for folder in (parent / f"fsbench-{owner.name}-{name}" for parent in _parents()):
            with (owner / _LEDGER).open("a") as ledger:
                print(folder, file=ledger)
            with suppress(OSError):
                folder.mkdir()
                folders.append(folder)
            for file, value in settings.items():
                with suppress(OSError), (folder / file).open("r+") as setting:
                    setting.write(str(value))
        return cls(folders)

    @property
    def entrances(self) -> list[Path]:
        """A process joins by writing 0 to each. `tasks` does not stop the whole host's forks meanwhile."""
        return [folder / ("tasks" if (folder / "tasks").exists() else "cgroup.procs") for folder in self.folders]

    def texts(self, files: Iterable[str]) -> dict[str, str]:
        paths = (folder / file for file in files for folder in self.folders)
        return {path.name: path.read_text() for path in paths if path.exists()}


def remove_all(owner: Path) -> None:
    """Their processes have been killed, but may take a moment to go."""
    deadline = time.monotonic() + _EMPTYING_SECONDS
    with suppress(FileNotFoundError):
        for folder in map(Path, (owner / _LEDGER).read_text().splitlines()):
            while folder.exists() and time.monotonic() < deadline:
                try:
                    folder.rmdir()
                except OSError:
                    time.sleep(0.01)
