"""A cluster's addresses. Every cluster has the same, on a network that has no way out."""

from ipaddress import IPv4Network

from formats.kubernetes import CONTROL_PLANE as CONTROL_PLANE

BALANCERS = "10.77.0.2"
"""Where customers' requests come from."""
PODS = IPv4Network("10.244.0.0/16")
SERVICES = IPv4Network("10.96.0.0/16")
API_SERVICE, DNS_SERVICE = str(SERVICES[1]), str(SERVICES[10])
API_PORT, REGISTRY_PORT = 6443, 5000
API = f"https://{CONTROL_PLANE}:{API_PORT}"
REGISTRY_URL = f"http://{CONTROL_PLANE}:{REGISTRY_PORT}"


def node_address(number: int) -> str:
    return f"10.77.0.{10 + number}"


def pods_of(number: int) -> str:
    return f"10.244.{number}.0/24"
