"""Starting SimCloud's launcher of clusters. It runs beside the containers, because none of them has root."""

from contextlib import AbstractAsyncContextManager
from pathlib import Path

from formats.image import Image
from formats.kubernetes import LAUNCHER_SOCKET, SERVERS_LAYER
from sandbox.nodes import privileged

_NOT_FOR_PODS = ("operator", "project", "task", "quality", "forge", "gitea", "model", "inference", SERVERS_LAYER)


def has_cluster(image: Image) -> bool:
    return any(layer.kind == SERVERS_LAYER for layer in image.layers)


def launching(owner: Path, door: Path, image: Image, with_runtime: bool = True) -> AbstractAsyncContextManager[None]:
    """The folder `door` gets its socket. Without the image's runtime, pods have only what their own images hold."""
    servers = next(layer.root for layer in image.layers if layer.kind == SERVERS_LAYER)
    runtime = [layer.root for layer in image.layers if with_runtime and layer.kind not in _NOT_FOR_PODS]
    arguments = [owner, owner / "cluster", image.layers[0].root, servers, *runtime]
    return privileged("simcloud.clusters.launcher.main", door / LAUNCHER_SOCKET, arguments)
