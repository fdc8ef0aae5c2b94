"""The cluster's registry: the reading half of the OCI distribution API. Images get in only through the launcher."""

import hashlib
import io
import shutil
import tarfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from aiohttp import web
from pydantic import JsonValue

from formats.digest import canonical_json
from formats.kubernetes import REGISTRY
from simcloud.clusters.launcher.programs import FILES

_MEDIA = "application/vnd.oci.image"
_MANIFEST = f"{_MEDIA}.manifest.v1+json"
_FOLDERS = {"etc": 0o755, "lib64": 0o755, "tmp": 0o1777, "usr": 0o755}

Descriptor = dict[str, JsonValue]


def _tar(files: Mapping[str, Path]) -> io.BytesIO:
    """With the folders that every container needs."""
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as tar:
        for name, mode in _FOLDERS.items():
            folder = tarfile.TarInfo(name)
            folder.type, folder.mode = tarfile.DIRTYPE, mode
            tar.addfile(folder)
        link = tarfile.TarInfo("bin")
        link.type, link.linkname = tarfile.SYMTYPE, "usr/bin"
        tar.addfile(link)
        for name, source in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = source.stat().st_size, 0o755
            with source.open("rb") as file:
                tar.addfile(entry, file)
    content.seek(0)
    return content


class Registry:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._manifests: dict[tuple[str, str], str] = {}
        """A name with a tag or a digest, to the digest."""
        self.routes = [
            web.get("/v2/{name:.+}/manifests/{reference}", self._manifest),
            web.get("/v2/{name:.+}/blobs/{digest:sha256:[0-9a-f]+}", self._blob),
        ]
        self._base = self._keep(_tar({f"etc/{name}": FILES / name for name in ("passwd", "group")}), "layer.v1.tar")

    def push(self, image: str, layer: IO[bytes], config: Mapping[str, JsonValue]) -> str:
        layers: Sequence[Descriptor] = [self._base, self._keep(layer, "layer.v1.tar")]
        rootfs = {"type": "layers", "diff_ids": [each["digest"] for each in layers]}
        settings = {"architecture": "amd64", "os": "linux", "config": config, "rootfs": rootfs}
        described = self._keep(io.BytesIO(canonical_json(settings)), "config.v1+json")
        manifest = {"schemaVersion": 2, "mediaType": _MANIFEST, "config": described, "layers": layers}
        digest = str(self._keep(io.BytesIO(canonical_json(manifest)), "manifest.v1+json")["digest"])
        name, _, tag = image.rpartition(":")
        self._manifests |= {(name, tag): digest, (name, digest): digest}
        return digest

    def push_program(self, image: str, files: Mapping[str, Path], argv: list[JsonValue]) -> str:
        """Returns its name by digest. A tenant could move a tag, or draw a node's pulls to a pod."""
        digest = self.push(f"{image}:1", _tar(files), {"Entrypoint": argv, "User": "65534:65534"})
        return f"{REGISTRY}/{image}@{digest}"

    def _keep(self, content: IO[bytes], kind: str) -> Descriptor:
        with NamedTemporaryFile(dir=self._folder) as copy:
            shutil.copyfileobj(content, copy)
            size = copy.tell()
            copy.flush()
            with Path(copy.name).open("rb") as written:
                digest = f"sha256:{hashlib.file_digest(written, 'sha256').hexdigest()}"
            if not (self._folder / digest).exists():
                (self._folder / digest).hardlink_to(copy.name)
        return {"mediaType": f"{_MEDIA}.{kind}", "digest": digest, "size": size}

    async def _manifest(self, request: web.Request) -> web.StreamResponse:
        if not (digest := self._manifests.get((request.match_info["name"], request.match_info["reference"]))):
            raise web.HTTPNotFound
        return web.FileResponse(
            self._folder / digest, headers={"Content-Type": _MANIFEST, "Docker-Content-Digest": digest}
        )

    async def _blob(self, request: web.Request) -> web.StreamResponse:
        return web.FileResponse(self._folder / request.match_info["digest"])
