from pydantic import JsonValue

from simcloud.releases.logic import Releases
from simcloud.releases.models import BuildRequest, ReleaseSpec
from simcloud.resources import Call, Kind

RELEASE = Kind("release", ReleaseSpec, Releases, "project", declarative=False)


@RELEASE.verb(BuildRequest, "audited", "collection")
async def build(call: Call, request: BuildRequest) -> JsonValue:
    """Freeze a folder as a new release, and return its name."""
    return await call.cloud.use(Releases).build(call, request.source)
