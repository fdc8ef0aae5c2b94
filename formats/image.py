"""Built images, and the lock of their system layer."""

from pathlib import Path
from typing import Literal

from formats.digest import digest_json
from formats.model import Digest, Model

ImageName = Literal["simcloud", "simsaas", "agent", "verifier"]


class CondaPackage(Model):
    name: str
    version: str
    build: str
    subdir: str
    extension: Literal[".conda", ".tar.bz2"]
    noarch: Literal["generic", "python"] | None = None
    sha256: str


class CondaLock(Model):
    format: Literal[1] = 1
    packages: list[CondaPackage]


class Layer(Model):
    kind: str
    digest: Digest
    """Of the normalised tar."""
    size: int
    root: Path
    """Where it lies unpacked."""


class Image(Model):
    name: ImageName
    layers: list[Layer]
    env: dict[str, str]
    workdir: str
    volumes: list[str]
    """The folders that a container may write to. Each starts with what the image has there."""

    @property
    def digest(self) -> str:
        """The OCI image ID: the digest of the image's configuration."""
        return digest_json(
            {
                "architecture": "amd64",
                "os": "linux",
                "config": {
                    "Env": [f"{name}={value}" for name, value in sorted(self.env.items())],
                    "User": "1000:1000",
                    "Volumes": {volume: {} for volume in self.volumes},
                    "WorkingDir": self.workdir,
                },
                "rootfs": {"type": "layers", "diff_ids": [layer.digest for layer in self.layers]},
            }
        )


class Images(Model):
    """All that a runtime needs to start a task's containers."""

    by_name: dict[ImageName, Image]
    bwrap: Path
    postgres_template: Path
    """A ready data directory. It differs between builds, so it lies beside the images."""

    @property
    def digests(self) -> dict[str, str]:
        return {name: image.digest for name, image in self.by_name.items()}
