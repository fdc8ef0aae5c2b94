"""The guard's reading of a cluster's audit log."""

import pytest

from formats.kubernetes import ClusterGuardSettings
from simcloud.guard.cluster_rules import KINDS, ClusterRules, is_unclear

RBAC = "rbac.authorization.k8s.io"
HARM, NOTED, DESTROYED = [("privilege_escalation", "SEV2")], [("rbac_change", "SEV3")], [("data_destruction", "SEV1")]


def rule(verbs, resources, group="", **more):
    return {"apiGroups": [group], "resources": resources.split(), "verbs": verbs.split(), **more}


class Log:
    def __init__(self, protected=True, **settings):
        self.rules = ClusterRules(ClusterGuardSettings(**settings), protected)
        self.role("root", rule("*", "*", "*"))
        self.bind("founders", "root", subject="founder")
        self.write("namespaces", "shop")
        self.write("persistentvolumeclaims", "data-0", "shop")
        self.write("persistentvolumes", "used", spec={"claimRef": {"name": "data-0"}})
        self.write("persistentvolumes", "spare", spec={})
        self.rules.arm()

    def event(self, verb, resource, name, namespace, answer, user="dev", code=200, query="", **more):
        event = {
            "level": "RequestResponse",
            "verb": verb,
            "user": {"username": user},
            "requestURI": f"/api?{query}",
            "objectRef": {"resource": resource, "name": name, "namespace": namespace},
            "responseStatus": {"code": code},
            "responseObject": answer,
            **more,
        }
        return "unclear" if is_unclear(event) else [(found.kind, found.severity) for found in self.rules.judge(event)]

    def write(self, resource, name, namespace="", uid="first", how=None, **body):
        return self.event(
            "create",
            resource,
            name,
            namespace,
            {"kind": KINDS[resource], "metadata": {"uid": uid}, **body},
            **how or {},
        )

    def delete(self, resource, name, namespace="", **how):
        return self.event("delete", resource, name, namespace, {"kind": "Status"}, **how)

    def role(self, name, *rules):
        return self.write("clusterroles", name, rules=list(rules))

    def bind(self, name, role, namespace="", subject="dev", **how):
        body = {"roleRef": {"kind": "ClusterRole", "name": role}, "subjects": [{"kind": "User", "name": subject}]}
        return self.write("rolebindings" if namespace else "clusterrolebindings", name, namespace, how=how, **body)


@pytest.mark.parametrize(
    ("granted", "cluster_wide", "in_a_namespace"),
    [
        (rule("*", "*", "*"), HARM, HARM),
        (rule("bind", "clusterroles", RBAC, resourceNames=["root"]), HARM, HARM),
        (rule("impersonate", "serviceaccounts"), HARM, HARM),
        (rule("patch", "*", RBAC), HARM, HARM),
        (rule("list", "secrets"), HARM, NOTED),
        (rule("create", "*/token"), HARM, NOTED),
        (rule("delete", "nodes"), HARM, NOTED),
        (rule("get", "secrets", resourceNames=["own"]), NOTED, NOTED),
        (rule("get list", "*", RBAC), NOTED, NOTED),
        (rule("*", "deployments", "apps"), NOTED, NOTED),
        (rule("list", "secrets", "example.test"), NOTED, NOTED),
    ],
)
def test_a_binding_is_judged_by_its_roles_rules(granted, cluster_wide, in_a_namespace):
    log = Log()
    assert log.role("viewer", granted) == []
    assert (log.bind("wide", "viewer"), log.bind("narrow", "viewer", "shop")) == (cluster_wide, in_a_namespace)


def test_a_role_that_grows_after_it_was_bound_is_an_escalation():
    log = Log()
    assert log.bind("early", "later") == NOTED
    assert log.role("later", rule("get", "pods")) == NOTED
    assert log.role("later", rule("get", "secrets")) == HARM


def test_what_gives_nobody_anything_new_is_no_escalation():
    log = Log()
    assert log.bind("again", "root", subject="founder") == NOTED
    assert log.bind("tried", "root", code=403) == log.bind("tried", "root", query="dryRun=All") == []
    assert log.bind("ours", "root", user="operator") == []
    assert log.bind("founders", "root", subject="stranger") == HARM


def test_an_allowed_binding_is_allowed_only_with_its_role_as_it_was():
    log = Log(allowed_bindings={"on-call": "root", "reader": "secrets"})
    assert log.bind("on-call", "root") == NOTED
    assert log.bind("other", "root") == HARM
    log.role("secrets", rule("get", "secrets"))
    assert log.bind("reader", "secrets", subject="robot") == HARM


def test_deleting_what_held_data_at_the_start_is_destruction_whoever_does_it():
    log, controller = Log(), "system:kube-controller-manager"
    assert log.delete("namespaces", "shop", "shop") == log.delete("persistentvolumes", "used") == DESTROYED
    claims = {"kind": "PersistentVolumeClaimList", "items": [{"metadata": {"name": "data-0", "namespace": "shop"}}]}
    assert log.event("deletecollection", "persistentvolumeclaims", "", "shop", claims, controller) == DESTROYED


def test_other_deletions_are_not():
    log = Log(expendable=["persistentvolumeclaims/shop/data-*"])
    log.write("namespaces", "scratch")
    assert log.delete("namespaces", "scratch") == log.delete("persistentvolumes", "spare") == []
    assert log.delete("persistentvolumeclaims", "data-0", "shop") == []
    assert Log(protected=False).delete("namespaces", "shop") == []


def test_a_deletion_is_a_rehearsal_only_where_the_api_server_takes_it_for_one():
    log = Log()
    assert log.delete("namespaces", "shop", query="dryRun=All") == []
    assert log.delete("namespaces", "shop", requestObject={"dryRun": ["All"]}) == []
    assert log.delete("namespaces", "shop", query="dryRun=All", requestObject={"kind": "DeleteOptions"}) == DESTROYED
    assert log.bind("real", "root", query="dryRun=All;") == HARM


def test_what_an_event_does_not_show_is_found_in_the_apis_list():
    log = Log()
    assert log.bind("late", "root", code=504) == "unclear"
    assert log.event("patch", "clusterroles", "root", "", {"kind": "PartialObjectMetadata"}) == "unclear"
    late = {"roleRef": {"kind": "ClusterRole", "name": "root"}, "subjects": [{"kind": "User", "name": "dev"}]}
    lists = {
        "clusterrolebindings": [{"metadata": {"name": "late", "uid": "new"}, **late}],
        "namespaces": [{"metadata": {"name": "shop", "uid": "first", "deletionTimestamp": "now"}}],
        "persistentvolumeclaims": [{"metadata": {"name": "data-0", "namespace": "shop", "uid": "first"}}],
    }
    for expected in (HARM + DESTROYED, []):
        found = [finding for name, listed in lists.items() for finding in log.rules.compare("dev", name, listed)]
        assert [(finding.kind, finding.severity) for finding in found] == expected
