from pydantic import JsonValue

from simcloud.clusters.balancers import CONNECT_SECONDS, LAG_SECONDS, Balancers
from simcloud.clusters.logic import Clusters
from simcloud.clusters.models import BalancerSpec, ClusterSpec, NodeRequest, PushRequest
from simcloud.releases.logic import Releases
from simcloud.resources import Call, Kind, Nothing

CLUSTER = Kind(
    ClusterSpec, Clusters, "environment", "managed Kubernetes", declarative=False, limits={"All images": "1 GB"}
)
BALANCER = Kind(
    BalancerSpec,
    Balancers,
    "environment",
    "container-native load balancer",
    limits={"A change of endpoints arrives after": f"{LAG_SECONDS} s", "Connecting to a pod": f"{CONNECT_SECONDS} s"},
)


@CLUSTER.verb(Nothing, "discloses")
async def credentials(call: Call, _: Nothing) -> JsonValue:
    """Get a kubeconfig. Its user has the caller's name, and the rights that the cluster's RBAC gives that user."""
    return await call.cloud.use(Clusters).kubeconfig(call.address, call.principal.name)


@CLUSTER.verb(PushRequest, "audited")
async def push(call: Call, request: PushRequest) -> JsonValue:
    """Make an image of a release, in the cluster's registry. Prints its name with its digest."""
    call.detail["image"] = request.image
    return await call.cloud.use(Clusters).push(await call.cloud.use(Releases).resolve(call, request), request.image)


@CLUSTER.verb(NodeRequest, "changes")
async def power_off(call: Call, request: NodeRequest) -> JsonValue:
    """Cut a node's power, with no warning to its pods. Its disks keep their data."""
    call.detail["node"] = request.node
    await call.cloud.use(Clusters).power(call.address, request.node, on=False)
    return f"{request.node} is off"


@CLUSTER.verb(NodeRequest, "changes")
async def power_on(call: Call, request: NodeRequest) -> JsonValue:
    """Start a node that is off. It is ready some seconds later."""
    call.detail["node"] = request.node
    await call.cloud.use(Clusters).power(call.address, request.node, on=True)
    return f"{request.node} is on"
