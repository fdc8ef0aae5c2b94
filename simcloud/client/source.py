"""A folder as the source of a release."""

import base64
import io
import tarfile
from pathlib import Path

LEFT_OUT = {".git", ".venv", "venv", "node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
MAX_BYTES = 20_000_000


def pack(folder: Path) -> str:
    """A gzipped tar in base 64."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder")
    archive, size = io.BytesIO(), 0

    def chosen(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
        nonlocal size
        if Path(entry.name).name in LEFT_OUT:
            return None
        if not (entry.isfile() or entry.isdir()):
            raise ValueError(f"{entry.name} is a link or a special file; a release holds only plain files")
        size += entry.size
        if size > MAX_BYTES:
            raise ValueError(f"{folder} holds more than {MAX_BYTES:,} bytes")
        return entry

    with tarfile.open(fileobj=archive, mode="w:gz", compresslevel=1) as tar:
        tar.add(folder.resolve(), ".", filter=chosen)
    return base64.b64encode(archive.getvalue()).decode()
