"""A bundle: one file with a trial, its task and its images, for a host that has none of them."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO

from formats.image import Images
from formats.task import Task
from images import archive
from images.cache import cache_folder

TRIAL, TASK = "trial", "task"

_FORMAT = archive.document("fsbench-bundle.json", b'{"format":1}')


def _copy(path: Path, target: IO[bytes]) -> None:
    with path.open("rb") as source:
        shutil.copyfileobj(source, target)


def _tree(folder: Path, place: str) -> Iterator[archive.Member]:
    for path in sorted(folder.rglob("*")):
        name = f"{place}/{path.relative_to(folder).as_posix()}"
        if path.is_dir():
            yield archive.document(f"{name}/", b"")
        else:
            yield name, path.stat().st_size, partial(_copy, path)


def pack(trial: Path, task: Task, images: Images, target: Path) -> None:
    sources = [(f"{TASK}/{name}", path.stat().st_size, partial(_copy, path)) for name, path in task.files.items()]
    archive.save([_FORMAT, *_tree(trial, TRIAL), *sources, *archive.members(images.by_name.values())], target)


async def unpack(file: Path, folder: Path) -> None:
    """Its images go into the cache, and the rest below `folder`."""
    with archive.opened(file) as opened:
        if opened.read(_FORMAT[0]) != b'{"format":1}':
            raise ValueError("its format is a later release's")
        for entry in opened.tar:
            if entry.name.partition("/")[0] in (TRIAL, TASK) and (entry.isfile() or entry.isdir()):
                opened.tar.extract(entry, folder, filter="data")
        await opened.import_images(cache_folder())
