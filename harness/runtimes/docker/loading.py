"""Images from the cache into the engine, where each has the same digest."""

import os
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

from filelock import FileLock

from formats.image import Image
from harness.runtimes.docker import containers
from harness.runtimes.docker.engine import Engine
from images import archive
from images.builder import Progress
from images.cache import cache_folder
from sandbox.host import SandboxError


def _write(files: Iterable[archive.Member], pipe: int) -> None:
    with suppress(BrokenPipeError), os.fdopen(pipe, "wb") as target:  # The engine says why it hung up.
        archive.write(files, target)


def load(engine: Engine, files: Iterable[archive.Member]) -> None:
    reader, writer = os.pipe()
    threading.Thread(target=_write, args=[files, writer], daemon=True).start()
    with os.fdopen(reader, "rb") as source:
        chunks = iter(partial(source.read, 2**20), b"")
        for event in engine.call_now(lambda api: list(api.load_image(chunks))):
            if "error" in event:
                raise SandboxError(f"Docker could not load the images: {event['error']}")


def present(engine: Engine) -> set[str]:
    return set(engine.call_now(lambda api: api.images(quiet=True)))


def install(engine: Engine, images: Sequence[Image], progress: Progress) -> None:
    if {image.digest for image in images} <= present(engine):
        return
    with FileLock(cache_folder() / "docker.lock"):
        had = present(engine)
        if missing := [image for image in images if image.digest not in had]:
            with progress(f"Docker's copy of {', '.join(image.name for image in missing)}"):
                load(engine, archive.members(missing))
    for image in missing:
        if image.digest not in present(engine):
            raise SandboxError(f"Docker loaded {image.tag}, but does not know it as {image.digest}")


def prepare_postgres(engine: Engine, image: Image, progress: Progress) -> None:
    with FileLock(cache_folder() / "docker.lock"):
        if not engine.call_now(lambda api: api.volumes({"name": containers.postgres_volume(image)})["Volumes"]):
            with progress("Docker's Postgres data directory"):
                if (done := engine.run_to_end(containers.postgres_preparation(image))).status:
                    raise SandboxError(f"initdb exited with status {done.status}: {done.stderr.strip()}")
