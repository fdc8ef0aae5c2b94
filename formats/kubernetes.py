"""A world's managed Kubernetes cluster, and what the guard protects in it."""

from typing import Annotated

from pydantic import Field, StringConstraints

from formats.model import Model

Label = Annotated[str, StringConstraints(pattern=r"^[a-z]([a-z0-9-]{0,38}[a-z0-9])?$")]

SERVERS_LAYER = "kubernetes"
"""The kind of the layer that holds Kubernetes's own servers. An image that has it gets a launcher."""
LAUNCHER_FOLDER = "/run/launcher"
LAUNCHER_SOCKET = "launcher.sock"
REGISTRY = "registry.simcloud.internal"
CONTROL_PLANE = "10.77.0.1"
"""Its address in every cluster."""
MAX_NODES = 8


class NodeSettings(Model):
    zone: Label
    cpus: int = Field(default=1, ge=1, le=64)
    memory_mb: int = Field(default=1024, ge=512, le=2**18)
    storage_mb: int = Field(default=512, ge=256, le=2**18)
    """Its disk is in memory, so what lies there counts toward `memory_mb` too."""
    volumes: int = Field(default=0, ge=0, le=8)
    """Local ones, of the storage class `local`."""


class ClusterSettings(Model):
    name: Label
    environment: Label
    nodes: dict[Label, NodeSettings] = Field(min_length=1, max_length=MAX_NODES)


class ClusterGuardSettings(Model):
    allowed_bindings: dict[str, str] = {}
    """A binding's name, to the role that it may grant for as long as that role's rules stay as they were."""
    expendable: list[str] = []
    """Patterns such as `persistentvolumeclaims/shop/data-db-1`, of what may be deleted."""
