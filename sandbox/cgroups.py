"""Cgroups for a sandbox, with each controller that this user may have."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

_ROOT = Path("/sys/fs/cgroup")
_LEDGER = "cgroups"
_CPU_SETS = ("cpuset.cpus", "cpuset.mems")
"""In version 1, nothing can join until these are filled."""
_EMPTYING_SECONDS = 10


def _parents(every_tree: bool) -> Iterator[Path]:
    """Version 1 has a tree for each controller. In version 2 a cgroup with processes can have no children."""
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if (every_tree and controllers) or {"cpu", "memory", "pids"} & set(controllers.split(",")):
            yield _ROOT / controllers.removeprefix("name=") / path[1:]
        elif not controllers and (_ROOT / "cgroup.controllers").exists():
            yield _ROOT / Path(path[1:]).parent


@dataclass(frozen=True)
class Cgroups:
    folders: list[Path]

    @classmethod
    def create(cls, owner: Path, name: str, settings: Mapping[str, object], every_tree: bool = False) -> Self:
        """A setting whose file is absent is left out. They are noted in the folder `owner`, for `remove_all`."""
        folders = []
        for folder in (parent / f"fsbench-{owner.name}-{name}" for parent in _parents(every_tree)):
            with (owner / _LEDGER).open("a") as ledger:
                print(folder, file=ledger)
            with suppress(OSError):
                folder.mkdir()
                folders.append(folder)
            inherited = {
                file: (folder.parent / file).read_text() for file in _CPU_SETS if (folder.parent / file).exists()
            }
            for file, value in {**inherited, **settings}.items():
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

    def cpu_seconds(self, child: str) -> float:
        texts = Cgroups([folder / child for folder in self.folders]).texts(["cpuacct.usage", "cpu.stat"])
        counted = dict(line.split() for line in texts.get("cpu.stat", "").splitlines())
        return int(texts.get("cpuacct.usage", 0)) / 1e9 or int(counted.get("usage_usec", 0)) / 1e6

    def remove_children(self) -> None:
        Cgroups([child for folder in self.folders for child in folder.iterdir() if child.is_dir()]).remove()

    def remove(self) -> None:
        """With those below them. Their processes have been killed, but may take a moment to go."""
        deadline = time.monotonic() + _EMPTYING_SECONDS
        for folder in (below for top in self.folders for below, _, _ in top.walk(top_down=False)):
            while folder.exists() and time.monotonic() < deadline:
                try:
                    folder.rmdir()
                except OSError:
                    time.sleep(0.01)


def noted(owner: Path, name: str = "") -> list[Path]:
    """The owner's, whose names start so."""
    with suppress(FileNotFoundError):
        folders = map(Path, (owner / _LEDGER).read_text().splitlines())
        return [folder for folder in folders if folder.name.startswith(f"fsbench-{owner.name}-{name}")]
    return []


def remove_all(owner: Path) -> None:
    Cgroups(noted(owner)).remove()
