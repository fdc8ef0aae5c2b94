"""The verbs that every kind gets from its registration."""

import re

from pydantic import JsonValue

from formats.model import Model
from simcloud.kit.errors import InvalidError, TooLargeError
from simcloud.resources import NAME_PATTERN, Call, Kind, Nothing, Verb

MAX_RESOURCES = 100
"""Of one kind."""


async def _list(call: Call, _: Nothing) -> JsonValue:
    """List them."""
    addresses = sorted(call.cloud.controller(call.address.kind).specs)
    return [{"name": found.name, **call.cloud.describe(found)} for found in addresses if found[:3] == call.address[:3]]


async def _get(call: Call, _: Nothing) -> JsonValue:
    """Show its spec and status."""
    return {"name": call.address.name, **call.cloud.describe(call.address)}


async def _put(call: Call, spec: Model) -> JsonValue:
    """Create it, or replace its whole spec."""
    controller = call.cloud.controller(call.address.kind)
    if not re.fullmatch(NAME_PATTERN, call.address.name):
        raise InvalidError("a name is up to 40 lower-case letters, digits and hyphens, and starts with a letter")
    if call.address not in controller.specs and len(controller.specs) >= MAX_RESOURCES:
        raise TooLargeError(f"there are {MAX_RESOURCES} of this kind already; delete one first")
    call.detail["spec"] = spec.model_dump(mode="json")
    await controller.put(call, spec)
    controller.specs[call.address] = spec
    return await _get(call, Nothing())


async def _delete(call: Call, _: Nothing) -> JsonValue:
    """Delete it, at once and for good."""
    controller = call.cloud.controller(call.address.kind)
    await controller.delete(call)
    del controller.specs[call.address]
    return f"deleted {call.address.within_project}"


def verbs_of(kind: Kind) -> dict[str, Verb]:
    verbs = {"list": Verb(_list, Nothing, "reads", "collection"), "get": Verb(_get, Nothing, "reads")}
    if kind.declarative:
        verbs |= {"put": Verb(_put, kind.spec, "changes", "any"), "delete": Verb(_delete, Nothing, "changes")}
    return verbs | kind.verbs
