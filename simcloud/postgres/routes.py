from pydantic import JsonValue

from simcloud.postgres.logic import Databases
from simcloud.postgres.models import DatabaseSpec
from simcloud.resources import Call, Kind, Nothing

DATABASE = Kind("database", DatabaseSpec, Databases, "environment", holds_data=True, rights=("connect",))


@DATABASE.verb(Nothing, "audited")
async def credentials(call: Call, _: Nothing) -> JsonValue:
    """Get a URL for psql or a driver. Every statement sent with it is audited under your name."""
    return await call.cloud.use(Databases).url(call.address, call.principal, "person")
