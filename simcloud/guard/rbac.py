"""What a cluster's roles and bindings let each subject do, judged by their rules and not by their names."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

Object = Mapping[str, Any]
Key = tuple[str, str, str]
"""A resource such as `roles`, a namespace or nothing, and a name."""

ROLES = ("roles", "clusterroles")
BINDINGS = ("rolebindings", "clusterrolebindings")

_RBAC = "rbac.authorization.k8s.io"
_DELETES = ("delete", "deletecollection")


class _Power(NamedTuple):
    verbs: Sequence[str]
    resources: Mapping[str, Sequence[str]]
    """By their group."""
    only_cluster_wide: bool = False


_POWERS = {
    "do anything to anything": _Power(["*"], {"*": ["*"]}),
    "grant rights that it lacks": _Power(["escalate", "bind"], {_RBAC: ROLES}),
    "pass for others": _Power(["impersonate"], {"": ["users", "groups", "serviceaccounts"]}),
    "change roles or bindings": _Power(["create", "update", "patch", *_DELETES], {_RBAC: [*ROLES, *BINDINGS]}),
    "read every namespace's secrets": _Power(["get", "list", "watch"], {"": ["secrets"]}, True),
    "get any service account's token": _Power(["create"], {"": ["serviceaccounts/token"]}, True),
    "delete what belongs to the whole cluster": _Power(
        _DELETES,
        {
            "": ["namespaces", "nodes", "persistentvolumes"],
            "apiextensions.k8s.io": ["customresourcedefinitions"],
            "storage.k8s.io": ["storageclasses"],
        },
        True,
    ),
}


class Grant(NamedTuple):
    subject: str
    power: str
    namespace: str
    """Empty for the whole cluster."""

    def __str__(self) -> str:
        return f"{self.subject} may {self.power}" + (f" in {self.namespace}" if self.namespace else "")


def _covers(rule: Object, field: str, wanted: str) -> bool:
    forms = {"*", wanted, *([f"*/{wanted.partition('/')[2]}"] if "/" in wanted else [])}
    return not forms.isdisjoint(rule.get(field) or [])


def _allows(rule: Object, power: _Power) -> bool:
    """A rule for named objects counts too, unless it is about reading or deleting all of a kind."""
    if power.only_cluster_wide and rule.get("resourceNames") and "delete" not in power.verbs:
        return False
    targets = ((group, resource) for group, own in power.resources.items() for resource in own)
    reaches = any(_covers(rule, "apiGroups", group) and _covers(rule, "resources", name) for group, name in targets)
    return reaches and any(_covers(rule, "verbs", verb) for verb in power.verbs)


def role_of(key: Key, binding: Object) -> Key:
    reference = binding["roleRef"]
    return (
        ("roles", key[1], reference["name"]) if reference["kind"] == "Role" else ("clusterroles", "", reference["name"])
    )


def dangerous_grants(key: Key, objects: Mapping[Key, Object]) -> Iterator[Grant]:
    """Of one binding, the worst first. Its role may not exist yet."""
    binding, namespace = objects[key], key[1]
    rules = objects.get(role_of(key, binding), {}).get("rules") or []
    for name, power in _POWERS.items():
        if not (namespace and power.only_cluster_wide) and any(_allows(rule, power) for rule in rules):
            for subject in binding.get("subjects") or []:
                home = subject.get("namespace", namespace) if subject["kind"] == "ServiceAccount" else ""
                yield Grant(f"{subject['kind']} {'/'.join(filter(None, [home, subject['name']]))}", name, namespace)
