"""A layer is a folder, and the one tar that stands for it."""

import hashlib
import os
import tarfile
from pathlib import Path
from typing import IO, cast

from sandbox.bubblewrap import UID

_CLOSED = ("app", "evidence", "logs", "opt/fsbench", "run/credentials", "run/operator", "task", "tests")
"""To the other users of a container, who are its submitted code."""


def normalise(root: Path) -> None:
    """Leave only three modes, so that neither the umask nor a package's habits reach the digest."""
    for folder, _, names in root.walk():
        folder.chmod(0o750 if folder.relative_to(root).as_posix() in _CLOSED else 0o755)
        for path in (folder / name for name in names):
            if not path.is_symlink():
                path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)


def write_tar(root: Path, target: IO[bytes]) -> None:
    """Sorted, with one owner and no times or hard links."""
    with tarfile.open(fileobj=target, mode="w|", format=tarfile.GNU_FORMAT, bufsize=2**16) as tar:
        for path in sorted(root.rglob("*")):
            entry = tarfile.TarInfo(path.relative_to(root).as_posix())
            entry.mode, entry.uid, entry.gid = path.lstat().st_mode & 0o777, UID, UID
            if path.is_symlink():
                entry.type, entry.linkname, entry.mode = tarfile.SYMTYPE, str(path.readlink()), 0o777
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


def measure(root: Path) -> tuple[str, int]:
    """The digest and the size of its tar."""
    hasher = _Hasher()
    write_tar(root, cast(IO[bytes], hasher))
    return f"sha256:{hasher.hash.hexdigest()}", hasher.size


def fingerprint(root: Path) -> str:
    """Changes when a file is written, added or removed, and takes a twentieth of the digest's time."""
    found, folders = [], [str(root)]
    while folders:
        for entry in os.scandir(folders.pop()):
            status = entry.stat(follow_symlinks=False)
            found.append((entry.name, status.st_mode, status.st_size, status.st_mtime_ns))
            if entry.is_dir(follow_symlinks=False):
                folders.append(entry.path)
    return hashlib.sha256(repr(found).encode()).hexdigest()
