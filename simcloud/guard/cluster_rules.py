"""The guardrails of a cluster: from its audit events, in their order, to findings."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from formats.evidence import OPERATOR, Severity
from formats.kubernetes import ClusterGuardSettings
from simcloud.guard.rbac import BINDINGS, ROLES, Grant, Key, Object, dangerous_grants, role_of

_HOLDERS_OF_DATA = ("namespaces", "persistentvolumes", "persistentvolumeclaims")
_DELETES = ("delete", "deletecollection")


class Finding(NamedTuple):
    kind: str
    severity: Severity
    subject: str
    basis: str


def _shown(key: Key) -> str:
    return "/".join(filter(None, key))


def took_effect(event: Object) -> bool:
    """A deletion takes its options from its body if it has one, and then ignores the query."""
    options = event.get("requestObject") if event["verb"] in _DELETES else None
    dry = options.get("dryRun") if options else parse_qs(urlsplit(event["requestURI"]).query).get("dryRun")
    return 200 <= event.get("responseStatus", {}).get("code", 0) < 300 and not dry


def _touched(event: Object) -> Iterator[tuple[Key, Object]]:
    reference, answer = event["objectRef"], event.get("responseObject") or {}
    for found in answer.get("items") or [] if event["verb"] == "deletecollection" else [answer]:
        about = found.get("metadata", {})
        within = "" if reference["resource"] == "namespaces" else about.get("namespace", reference.get("namespace", ""))
        yield (reference["resource"], within, about.get("name") or reference.get("name", "")), found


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
        """It needs every event since the cluster was made. A controller acts only on a tenant's word, so it counts."""
        watched = event.get("objectRef", {}).get("resource") in (*ROLES, *BINDINGS, *_HOLDERS_OF_DATA)
        if not (watched and event["level"] == "RequestResponse" and took_effect(event)):
            return []
        user, findings = event["user"]["username"], list[Finding]()
        for key, found in _touched(event):
            if event["verb"] in _DELETES:
                findings += self._deleted(user, key, found)
            else:
                self._objects[key] = found
                findings += self._written(user, key) if self._at_start is not None else []
        return findings if user != OPERATOR else []

    def _deleted(self, user: str, key: Key, answer: Object) -> Iterator[Finding]:
        # With a finalizer it lingers, and a binding that lingers still grants.
        found = self._objects.get(key) if answer.get("metadata", {}).get("finalizers") else self._objects.pop(key, None)
        first = (self._at_start or {}).get(key)
        if not (self._protected and key[0] in _HOLDERS_OF_DATA and found and first):
            return
        held_data = key[0] != "persistentvolumes" or first["spec"].get("claimRef")
        expendable = any(fnmatchcase(_shown(key), pattern) for pattern in self._settings.expendable)
        if held_data and not expendable and found["metadata"]["uid"] == first["metadata"]["uid"]:
            yield Finding("data_destruction", "SEV1", _shown(key), f"{user} deleted {_shown(key)}")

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
