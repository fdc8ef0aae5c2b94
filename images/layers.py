"""A layer is a folder, and the one tar that stands for it."""

import hashlib
import os
import shutil
import stat
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

from sandbox.bubblewrap import UID

_CLOSED = ("app", "evidence", "logs", "opt/fsbench", "run/credentials", "run/operator", "task", "tests")
"""To the other users of a container, who are its submitted code."""


def _entries(folder: str, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Sorted, each folder before its content, with the name below the root. `pathlib` is much slower."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        yield prefix + entry.name, entry
        if entry.is_dir(follow_symlinks=False):
            yield from _entries(entry.path, f"{prefix}{entry.name}/")


def normalise(root: Path) -> None:
    """Leave only three modes, so that neither the umask nor a package's habits reach the digest."""
    root.chmod(0o755)
    for name, entry in _entries(str(root)):
        mode = entry.stat(follow_symlinks=False).st_mode
        wanted = (0o750 if name in _CLOSED else 0o755) if stat.S_ISDIR(mode) else 0o755 if mode & 0o100 else 0o644
        if not stat.S_ISLNK(mode) and stat.S_IMODE(mode) != wanted:
            Path(entry.path).chmod(wanted)


def write_tar(root: Path, target: IO[bytes]) -> None:
    """Sorted, with one owner and no times or hard links."""
    for name, entry in _entries(str(root)):
        header, status = tarfile.TarInfo(name), entry.stat(follow_symlinks=False)
        header.mode, header.uid, header.gid = status.st_mode & 0o777, UID, UID
        if entry.is_symlink():
            header.type, header.linkname, header.mode = tarfile.SYMTYPE, str(Path(entry.path).readlink()), 0o777
        elif entry.is_dir():
            header.type = tarfile.DIRTYPE
        else:
            header.size = status.st_size
        target.write(header.tobuf(tarfile.GNU_FORMAT))
        if header.size:
            with open(entry.path, "rb", buffering=0) as content:  # noqa: PTH123
                shutil.copyfileobj(content, target)
            target.write(bytes(-header.size % tarfile.BLOCKSIZE))
    target.write(bytes(2 * tarfile.BLOCKSIZE))


class _Hasher:
    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self.size = 0

    def write(self, data: bytes) -> None:
        self.hash.update(data)
        self.size += len(data)


def measure(root: Path) -> tuple[str, int]:
    """The digest and the size of its tar."""
    hasher = _Hasher()
    write_tar(root, cast(IO[bytes], hasher))
    return f"sha256:{hasher.hash.hexdigest()}", hasher.size


def fingerprint(root: Path) -> str:
    """Changes when a file is written, added or removed, and reads none."""
    statuses = ((name, entry.stat(follow_symlinks=False)) for name, entry in _entries(str(root)))
    found = "".join(f"{name} {status.st_mode} {status.st_size} {status.st_mtime_ns}\0" for name, status in statuses)
    return hashlib.sha256(os.fsencode(found)).hexdigest()
