"""The user's cache: layers by the digest of their inputs, each built once."""

import asyncio
import hashlib
import os
import shutil
import tarfile
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

import platformdirs
from filelock import AsyncFileLock
from pydantic import ValidationError

from formats.digest import digest_json
from formats.documents import BadInputError
from formats.image import Layer


class BuildError(Exception):
    """An image could not be built."""


def cache_folder() -> Path:
    folder = Path(os.environ.get("FSBENCH_CACHE") or platformdirs.user_cache_path("fsbench")).expanduser().resolve()
    try:
        open_folder(folder)
    except OSError as error:
        raise BadInputError(f"cannot use {folder} as the cache ({error.strerror}); set FSBENCH_CACHE") from None
    return folder


def open_folder(folder: Path) -> Path:
    """Create a folder that root's sandboxes, which run as another user, can pass through whatever the umask."""
    folder.mkdir(parents=True, exist_ok=True)
    if os.getuid() == 0:
        folder.chmod(folder.stat().st_mode | 0o011)
    return folder


def pods_folder(cache: Path) -> Path:
    """Where running pods keep their sockets and volumes."""
    return open_folder(cache / "pods")


def normalise(root: Path) -> None:
    """Leave only two modes, so that neither the umask nor a package's habits reach the digest."""
    for folder, _, names in root.walk():
        folder.chmod(0o755)
        for path in (folder / name for name in names):
            if not path.is_symlink():
                path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)


def write_tar(root: Path, target: IO[bytes]) -> None:
    """The layer's one tar: sorted, with no times, owners or hard links."""
    with tarfile.open(fileobj=target, mode="w|", format=tarfile.GNU_FORMAT, bufsize=2**16) as tar:
        for path in sorted(root.rglob("*")):
            entry = tarfile.TarInfo(path.relative_to(root).as_posix())
            entry.mode = path.lstat().st_mode & 0o777
            if path.is_symlink():
                entry.type, entry.linkname = tarfile.SYMTYPE, str(path.readlink())
                tar.addfile(entry)
            elif path.is_dir():
                entry.type = tarfile.DIRTYPE
                tar.addfile(entry)
            else:
                entry.size = path.stat().st_size
                with path.open("rb") as content:
                    tar.addfile(entry, content)


class _Hasher:
    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self.size = 0

    def write(self, data: bytes) -> None:
        self.hash.update(data)
        self.size += len(data)


def _describe(kind: str, root: Path) -> Layer:
    normalise(root)
    hasher = _Hasher()
    write_tar(root, cast(IO[bytes], hasher))
    return Layer(kind=kind, digest=f"sha256:{hasher.hash.hexdigest()}", size=hasher.size, root=Path(root.name))


def _stored(folder: Path) -> Layer | None:
    with suppress(OSError, ValidationError):
        layer = Layer.model_validate_json((folder / "layer.json").read_bytes())
        if (folder / layer.root).is_dir():
            return layer.model_copy(update={"root": folder / layer.root})
    return None


async def cached(cache: Path, kind: str, inputs: object, fill: Callable[[Path], Awaitable[None]]) -> Layer:
    """The layer that `fill` makes from `inputs`. Its description is written last, so a killed build leaves no layer."""
    folder = open_folder(cache / "layers") / f"{kind}-{digest_json(inputs)[7:27]}"
    if layer := _stored(folder):
        return layer
    async with AsyncFileLock(folder.with_suffix(".lock")):
        if not _stored(folder):
            shutil.rmtree(folder, ignore_errors=True)
            root = open_folder(open_folder(folder) / "root")
            await fill(root)
            description = await asyncio.to_thread(_describe, kind, root)
            (folder / "layer.json").write_text(description.model_dump_json())
    layer = _stored(folder)
    assert layer
    return layer
