from typing import Annotated

from pydantic import Field, StringConstraints

from formats.kubernetes import REGISTRY, Label, NodeSettings
from formats.model import Model
from simcloud.releases.models import CodeRequest
from simcloud.resources import Address, ResourceName, Spec

KubernetesName = Annotated[str, StringConstraints(pattern=r"^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$")]


class ClusterSpec(Spec):
    """Managed Kubernetes. A project has one at most, which SimCloud makes. Its own skill is `/skills/kubernetes`."""

    nodes: dict[Label, NodeSettings] = Field(description="By name.")


class PushRequest(CodeRequest):
    image: str = Field(
        pattern=r"^[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?:[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$",
        description=f"`NAME:TAG`. Pods know it as `{REGISTRY}/NAME:TAG`.",
    )


class NodeRequest(Model):
    node: str = Field(max_length=63, description="Its name.")


class BalancerSpec(Spec):
    """Gives a Kubernetes Service a URL on the router, as a service has one."""

    cluster: ResourceName = Field(description="In the same environment.")
    namespace: KubernetesName = Field(description="The Service's.")
    service: KubernetesName = Field(description="Requests go straight to its ready pods.")
    port: KubernetesName | None = Field(
        default=None, description="The name of one of its ports. By default, its first."
    )

    def needs(self, address: Address) -> list[Address]:
        return [address.sibling("cluster", self.cluster)]
