"""What NetworkPolicies become. `test_live.py` shows that the rules stop packets."""

import pytest

from simcloud.clusters.balancers import ready_endpoints
from simcloud.clusters.launcher.policies import ruleset, selects
from simcloud.clusters.models import BalancerSpec

WEB, DB, GUEST = "10.244.1.2/32", "10.244.2.2/32", "10.244.2.5/32"


def pod(address, namespace, app, port=None, phase="Running"):
    ports = [{"name": "main", "containerPort": port}] if port else []
    return {
        "metadata": {"namespace": namespace, "labels": {"app": app}},
        "spec": {"containers": [{"ports": ports}]},
        "status": {"podIP": address.removesuffix("/32"), "phase": phase},
    }


PODS = [
    pod(WEB, "shop", "web", 8000),
    pod(DB, "shop", "db", 5432),
    pod(GUEST, "other", "web"),
    pod(GUEST, "shop", "web", phase="Succeeded"),
]
NAMESPACES = [{"metadata": {"name": name, "labels": {"team": name}}} for name in ("shop", "other")]


def app(name):
    return {"podSelector": {"matchLabels": {"app": name}}}


def rules(direction, **spec):
    policy = {"metadata": {"namespace": "shop"}, "spec": {"policyTypes": [direction.title()], **spec}}
    lines = ruleset([policy], PODS, NAMESPACES).splitlines()
    return [line.partition("-rules ")[2].replace("{ ", "").replace(" }", "") for line in lines if "-rules " in line]


def test_a_policy_with_no_rule_isolates_the_living_pods_of_its_namespace_in_its_direction():
    assert rules("ingress") == [f"ip daddr {WEB}, {DB} drop"]
    assert rules("egress", **app("db")) == [f"ip saddr {DB} drop"]
    assert rules("egress", **app("none")) == []


@pytest.mark.parametrize(
    ("peers", "sources"),
    [
        ([app("web")], WEB),
        ([{"namespaceSelector": {}, **app("web")}], f"{WEB}, {GUEST}"),
        ([{"namespaceSelector": {"matchLabels": {"team": "other"}}}, app("db")], f"{DB}, {GUEST}"),
        ([{"ipBlock": {"cidr": "10.0.0.0/30", "except": ["10.0.0.1/32"]}}], "10.0.0.0/32, 10.0.0.2/31"),
        ([], "0.0.0.0/0"),
        ([app("none")], None),
        ([{"ipBlock": {"cidr": "::/0"}}], None),
    ],
)
def test_peers(peers, sources):
    passages = [f"ip saddr {sources} ip daddr {DB} return"] if sources else []
    assert rules("ingress", ingress=[{"from": peers}], **app("db")) == [*passages, f"ip daddr {DB} drop"]


def test_a_ports_name_is_each_targets_own_number():
    ports = [{"port": "main"}, {"port": 50, "endPort": 53, "protocol": "UDP"}, {"port": "main", "protocol": "UDP"}]
    assert rules("egress", egress=[{"ports": ports}], **app("web"))[:-1] == [
        f"ip saddr {WEB} ip daddr {WEB} tcp dport 8000 return",
        f"ip saddr {WEB} ip daddr {DB} tcp dport 5432 return",
        f"ip saddr {WEB} ip daddr 0.0.0.0/0 udp dport 50-53 return",
    ]


@pytest.mark.parametrize(
    ("operator", "expected"),
    [
        ("In", [True, False, False]),
        ("NotIn", [False, True, True]),
        ("Exists", [True, True, False]),
        ("DoesNotExist", [False, False, True]),
    ],
)
def test_expressions(operator, expected):
    selector = {"matchExpressions": [{"key": "app", "operator": operator, "values": ["web"]}]}
    assert [selects(selector, labels) for labels in ({"app": "web"}, {"app": "db"}, {})] == expected


def test_a_balancer_takes_only_ready_pods_of_its_service():
    def found(service, address, ready=True):
        return {
            "metadata": {"labels": {"kubernetes.io/service-name": service}},
            "addressType": "IPv4",
            "ports": [{"name": "metrics", "port": 9000}, {"name": "http", "port": 8000}],
            "endpoints": [{"addresses": [address], "conditions": {"ready": ready}}],
        }

    slices = [found("web", "10.244.1.2"), found("web", "10.244.1.3", False), found("web", "10.77.0.1")]
    spec = BalancerSpec(cluster="main", namespace="shop", service="web", port="http")
    assert ready_endpoints([*slices, found("db", "10.244.1.4"), found("web", "010.244.1.5")], spec) == [
        ("10.244.1.2", 8000)
    ]
