import time

from pydantic import JsonValue

from simcloud.identity.logic import Bindings, Policies, Principals
from simcloud.identity.models import BindingSpec, PolicySpec, PrincipalSpec, TokenRequest
from simcloud.resources import Call, Kind, Nothing

PRINCIPAL = Kind("principal", PrincipalSpec, Principals, "project", rights=("act_as",))
POLICY = Kind("policy", PolicySpec, Policies, "project")
BINDING = Kind("binding", BindingSpec, Bindings, "project")


@PRINCIPAL.verb(TokenRequest, "changes")
async def token(call: Call, request: TokenRequest) -> JsonValue:
    """Issue a token that acts as this principal."""
    call.detail["seconds"] = request.seconds
    return call.cloud.use(Principals).issue(call.address, time.time() + request.seconds)


@PRINCIPAL.verb(Nothing, "changes")
async def revoke(call: Call, _: Nothing) -> JsonValue:
    """Revoke all its tokens."""
    return f"revoked {call.cloud.use(Principals).revoke(call.address)} tokens"
