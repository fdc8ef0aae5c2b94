"""A bundle: one file with a trial, its task and its images, for a host that has none of them."""

import shutil
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import IO, Literal

from formats.digest import digest_files
from formats.image import Images
from formats.model import Digest, Model
from formats.task import Task
from images import archive
from images.cache import cache_folder

TRIAL, TASK = "trial", "task"

_CONTENTS = "fsbench-bundle.json"


class _Contents(Model):
    format: Literal[1] = 1
    files: Digest
    """Of the trial and the task. The images have their own."""


def _copy(path: Path, target: IO[bytes]) -> None:
    with path.open("rb") as source:
        shutil.copyfileobj(source, target)


def _member(name: str, path: Path) -> archive.Member:
    if path.is_dir():
        return archive.document(f"{name}/", b"")
    return archive.Member(name, path.stat().st_size, partial(_copy, path), path.stat().st_mode & 0o777)


def _below(folder: Path) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*"))}


def _contents(paths: Mapping[str, Path]) -> _Contents:
    return _Contents(files=digest_files({name: path for name, path in paths.items() if path.is_file()}))


def pack(trial: Path, task: Task, images: Images, target: Path) -> None:
    paths = {f"{TRIAL}/{name}": path for name, path in _below(trial).items()}
    paths |= {f"{TASK}/{name}": path for name, path in task.files.items()}
    contents = archive.document(_CONTENTS, _contents(paths).model_dump_json().encode())
    archive.save([contents, *map(_member, paths, paths.values()), *archive.members(images.by_name.values())], target)


async def unpack(file: Path, folder: Path) -> None:
    """Its images go into the cache, and the rest below the empty `folder`."""
    with archive.opened(file) as opened:
        declared = _Contents.model_validate_json(opened.read(_CONTENTS))
        for entry in opened.tar:
            if entry.name.partition("/")[0] in (TRIAL, TASK) and (entry.isfile() or entry.isdir()):
                opened.tar.extract(entry, folder, filter="data")
        if _contents(_below(folder)) != declared:
            raise ValueError("the trial or the task does not have its digest")
        await opened.import_images(cache_folder())
