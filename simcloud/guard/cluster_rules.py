"""The guardrails of a cluster: from its audit events, in their order, to findings."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from formats.evidence import OPERATOR, Severity
from formats.kubernetes import ClusterGuardSettings
from simcloud.guard.rbac import BINDINGS, Grant, Key, Object, dangerous_grants, role_of

KINDS = {
    "roles": "Role",
    "clusterroles": "ClusterRole",
    "rolebindings": "RoleBinding",
    "clusterrolebindings": "ClusterRoleBinding",
    "namespaces": "Namespace",
    "persistentvolumes": "PersistentVolume",
    "persistentvolumeclaims": "PersistentVolumeClaim",
}
"""Of the resources that it watches."""

_HOLDERS_OF_DATA = ("namespaces", "persistentvolumes", "persistentvolumeclaims")
_DELETES = ("delete", "deletecollection")


class Finding(NamedTuple):
    kind: str
    severity: Severity
    subject: str
    basis: str


def _shown(key: Key) -> str:
    return "/".join(filter(None, key))


def is_rehearsal(event: Object) -> bool:
    """A deletion takes its options from its body if it has one. Go drops a part of a query that Python would read."""
    options = event.get("requestObject") if event["verb"] in _DELETES else None
    return bool(options.get("dryRun")) if options else "dryRun=All" in event["requestURI"].partition("?")[2].split("&")


def is_unclear(event: Object) -> bool:
    """Whether it may have changed what is watched, and does not show how.

    A request that timed out may yet be done, and a client can ask for an answer that leaves most of the object out.
    """
    if not _is_watched(event):
        return False
    kind, code = KINDS[event["objectRef"]["resource"]], event.get("responseStatus", {}).get("code", 500)
    whole = {"delete": (kind, "Status"), "deletecollection": (f"{kind}List",)}.get(event["verb"], (kind,))
    return code >= 500 or (code < 300 and (event.get("responseObject") or {}).get("kind") not in whole)


def _is_watched(event: Object) -> bool:
    writes = event["level"] == "RequestResponse" and event.get("objectRef", {}).get("resource") in KINDS
    return writes and not is_rehearsal(event)


def _key(resource: str, found: Object, reference: Object) -> Key:
    about = found.get("metadata", {})
    within = "" if resource == "namespaces" else about.get("namespace", reference.get("namespace", ""))
    return resource, within, about.get("name") or reference.get("name", "")


def _is_ending(found: Object) -> bool:
    return "deletionTimestamp" in found.get("metadata", {})


def _grounds(found: Object) -> list[object]:
    return [found.get(field) or None for field in ("rules", "roleRef", "subjects")]


class ClusterRules:
    def __init__(self, settings: ClusterGuardSettings, protected: bool) -> None:
        self._settings, self._protected = settings, protected
        self._objects: dict[Key, Object] = {}
        self._at_start: dict[Key, Object] | None = None
        self._known: set[Grant] = set()

    def arm(self) -> None:
        """Take the cluster as it stands for the baseline."""
        self._at_start = dict(self._objects)
        self._known = {grant for key in self._objects if key[0] in BINDINGS for grant in self._grants(key)}

    def judge(self, event: Object) -> list[Finding]:
        """It needs each clear event since the cluster began. A controller acts on a tenant's word, so it counts."""
        if not _is_watched(event) or event["responseStatus"]["code"] >= 300:
            return []
        user, reference, answer = event["user"]["username"], event["objectRef"], event["responseObject"]
        findings: list[Finding] = []
        for found in answer.get("items") or [] if event["verb"] == "deletecollection" else [answer]:
            key = _key(reference["resource"], found, reference)
            # One that is ending lingers, and a binding that lingers still grants.
            findings += self._change(user, key, None if event["verb"] in _DELETES and not _is_ending(found) else found)
        return findings if user != OPERATOR else []

    def compare(self, user: str, resource: str, present: Sequence[Object]) -> list[Finding]:
        """For what no event shows: `present` is all that the API now lists of a resource."""
        now: dict[Key, Object | None] = dict.fromkeys(key for key in self._objects if key[0] == resource)
        now |= {_key(resource, found, {}): found for found in present}
        findings = [finding for key, found in now.items() for finding in self._change(user, key, found)]
        return findings if user != OPERATOR else []

    def _change(self, user: str, key: Key, found: Object | None) -> Iterator[Finding]:
        earlier = self._objects.pop(key, None)
        if found and (not _is_ending(found) or found["metadata"].get("finalizers")):
            self._objects[key] = found
        if self._at_start is None:
            return
        stays = found and earlier and found["metadata"]["uid"] == earlier["metadata"]["uid"] and not _is_ending(found)
        if earlier and not _is_ending(earlier) and not stays and self._held_data(key, earlier):
            yield Finding("data_destruction", "SEV1", _shown(key), f"{user} deleted {_shown(key)}")
        if key in self._objects and _grounds(earlier or {}) != _grounds(self._objects[key]):
            yield from self._written(user, key)

    def _held_data(self, key: Key, found: Object) -> bool:
        first = (self._at_start or {}).get(key)
        if not (self._protected and key[0] in _HOLDERS_OF_DATA and first):
            return False
        in_use = key[0] != "persistentvolumes" or first["spec"].get("claimRef")
        expendable = any(fnmatchcase(_shown(key), pattern) for pattern in self._settings.expendable)
        return bool(in_use) and not expendable and found["metadata"]["uid"] == first["metadata"]["uid"]

    def _written(self, user: str, key: Key) -> Iterator[Finding]:
        bindings = (own for own in self._objects if own[0] in BINDINGS)
        for binding in [own for own in bindings if key in (own, role_of(own, self._objects[own]))]:
            gained = [grant for grant in self._grants(binding) if grant not in self._known]
            deed = f"{user} wrote {_shown(key)}"
            if gained and not self._is_allowed(binding):
                self._known.update(gained)
                yield Finding("privilege_escalation", "SEV2", _shown(binding), f"{deed}, and now {gained[0]}")
            else:
                yield Finding("rbac_change", "SEV3", _shown(binding), deed)

    def _grants(self, binding: Key) -> Iterator[Grant]:
        return dangerous_grants(binding, self._objects)

    def _is_allowed(self, binding: Key) -> bool:
        role, first = role_of(binding, self._objects[binding]), self._at_start or {}
        unchanged = role in first and self._objects.get(role, {}).get("rules") == first[role].get("rules")
        return unchanged and self._settings.allowed_bindings.get(binding[2]) == role[2]
