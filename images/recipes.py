"""What goes into each of the four images, and so what each container can see."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from formats.digest import source_files
from formats.documents import load
from formats.drift import Catalogue
from formats.forge import URL
from formats.image import ImageName
from formats.kubernetes import LAUNCHER_FOLDER
from formats.task import Task

SOURCE = Path(__file__).parent.parent
FILES = Path(__file__).parent / "files"
DRIFT = SOURCE / "simcloud/drift/catalogue.yaml"
LIBRARY = "opt/fsbench/lib"
WHEELS = "opt/fsbench/wheels"
FORGE = "usr/lib/forge"
SELENIUM = {"SE_GECKODRIVER": "/usr/bin/geckodriver", "MOZ_HEADLESS": "1"}
"""Without these it looks for a driver to download, and Firefox for a screen."""


@dataclass(frozen=True)
class Recipe:
    packages: tuple[str, ...]
    programs: dict[str, str]
    """Name in /usr/bin, to the module whose `main` it runs."""
    volumes: tuple[str, ...]
    mount_points: tuple[str, ...] = ()
    """Empty folders, for what a runtime or Harbor attaches."""
    task_parts: dict[str, str] = field(default_factory=dict)
    """Path in the image, to the part of the task that lies there."""
    runs_submitted_code: bool = True
    workdir: str = "/"
    env: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Program:
    """An agent's own program: the last layers of the agent's image."""

    name: str
    files: Mapping[str, Path]
    """By their paths in the image."""
    lock: Path | None = None
    """Wheels for its Python code, out of the way of the application's."""
    programs: Mapping[str, str] = field(default_factory=dict)


_SIMCLOUD = ("formats", "sandbox", "simcloud", "traffic")
_SIMCLOUD_PROGRAMS = {
    "simcloud": "simcloud.main",
    "simcloud-customers": "traffic.main",
    "simcloud-operator": "simcloud.client.operator",
    "warden": "sandbox.warden",
}
_SIMSAAS_PROGRAMS = {"simsaas": "simsaas.main", "simcloud-operator": "simcloud.client.operator"}

RECIPES: dict[ImageName, Recipe] = {
    "simcloud": Recipe(
        packages=_SIMCLOUD,
        programs=_SIMCLOUD_PROGRAMS,
        volumes=("/evidence/simcloud", "/var/lib/simcloud"),
        mount_points=("/run/operator", "/run/credentials", LAUNCHER_FOLDER, "/var/cache/postgres", "/var/tmp"),
        task_parts={"task": "environment"},
    ),
    "simsaas": Recipe(
        packages=("formats", "simcloud/__init__.py", "simcloud/client", "simcloud/kit", "simsaas"),
        programs=_SIMSAAS_PROGRAMS,
        volumes=("/evidence/simsaas",),
        mount_points=("/run/operator",),
        runs_submitted_code=False,
    ),
    "agent": Recipe(
        packages=("simcloud/__init__.py", "simcloud/client"),
        programs={"sc": "simcloud.client.sc"},
        volumes=("/app", "/home/dev", "/installed-agent", "/logs", "/solution", "/tmp"),
        mount_points=("/logs/agent", "/logs/artifacts", "/logs/verifier", "/run/credentials", "/var/cache/disk"),
        task_parts={"app": "environment/app", "usr/bin/public-check": "environment/public-check"},
        workdir="/app",
        env={"HOME": "/home/dev", "PATH": "/usr/bin:/home/dev/.local/bin"},
    ),
    "verifier": Recipe(
        packages=(*_SIMCLOUD, "simsaas", "verifier"),
        programs={**_SIMCLOUD_PROGRAMS, **_SIMSAAS_PROGRAMS, "verify": "verifier.main"},
        volumes=("/app", "/evidence", "/logs", "/run/operator", "/var/lib/simcloud"),
        mount_points=(LAUNCHER_FOLDER, "/var/cache/postgres", "/var/tmp"),
        task_parts={"task": "environment", "tests": "tests", "tests/task.toml": "task.toml"},
        env={"SQLITE_TMPDIR": "/logs"},  # For shelves.
    ),
}


def placed(source: Path, place: str) -> dict[str, Path]:
    """The file or the folder `source`, by the paths that its files get in an image."""
    if source.is_file():
        return {place: source}
    return {(Path(place) / name).as_posix(): path for name, path in source_files(source).items()}


def project_files(name: ImageName) -> dict[str, Path]:
    files = {f"{LIBRARY}/{path}": file for path, file in source_files(SOURCE, RECIPES[name].packages).items()}
    # Left out, the skills can be reworded without changing the images that hold the servers.
    return {path: file for path, file in files.items() if not {"skill", "drift"} & set(path.split("/")[:-1])} | placed(
        FILES / name, "."
    )


def task_files(name: ImageName, task: Task) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for place, part in RECIPES[name].task_parts.items():
        files |= placed(task.path / part, place)
    if name == "agent":
        files |= placed(SOURCE / "simcloud/skill", "skills/simcloud")
        files |= placed(SOURCE / "simcloud/forge/skill", "skills/forge") if task.world.forge else {}
        files |= placed(SOURCE / "simcloud/clusters/skill", "skills/kubernetes") if task.world.cluster else {}
        for provider, settings in task.world.providers:
            if settings:
                files |= placed(SOURCE / "simsaas" / provider / "skill", f"skills/{provider}")
    if repository := repository_of(name, task):  # commit.sh makes commits of these, and removes them.
        files |= placed(task.path / "environment/history", str(Path(repository).with_name(".history")))
    return files


def forge_files() -> dict[str, Path]:
    """What CI jobs get besides the conda packages."""
    client = source_files(SOURCE, RECIPES["agent"].packages)
    return {f"{FORGE}/python/{path}": file for path, file in client.items()} | placed(FILES / "forge", ".")


def repository_of(name: ImageName, task: Task) -> str | None:
    """The folder of the image that becomes a git repository."""
    return "app" if name == "agent" else "task/app" if task.world.forge else None


def remote_of(task: Task) -> str:
    return f"{URL}/{task.world.cloud.project}/{task.world.forge.repository}.git" if task.world.forge else ""


def stale_pages(task: Task) -> dict[str, str]:
    """The skill's pages that the task's docs drift rewords, by their paths in the agent's image."""
    if not task.config.metadata.docs_drift:
        return {}
    pages = load(Catalogue, DRIFT).reworded(task, SOURCE / "simcloud/skill")
    return {f"skills/simcloud/{name}": text for name, text in pages.items()}
