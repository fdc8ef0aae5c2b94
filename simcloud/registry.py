"""Every kind of resource. A capability's code is loaded when a world first uses it."""

import importlib
import json
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from simcloud.resources import Kind

PACKAGES = {
    "organisation": ("project", "environment", "quota", "budget"),
    "identity": ("principal", "policy", "binding"),
    "federation": ("federation",),
    "secrets": ("secret",),
    "kms": ("key",),
    "configs": ("config",),
    "postgres": ("database",),
    "replicas": ("replica", "replication"),
    "pools": ("pool",),
    "caches": ("cache",),
    "kv": ("kv",),
    "buckets": ("bucket",),
    "queues": ("queue", "topic", "subscription"),
    "networks": ("network", "firewall"),
    "releases": ("release",),
    "repositories": ("repository",),
    "jobs": ("job",),
    "cron": ("cron",),
    "services": ("service",),
    "clusters": ("cluster", "balancer"),
    "functions": ("function", "edge"),
    "cdn": ("cdn",),
    "dns": ("zone", "record"),
    "domains": ("certificate", "domain"),
    "alerts": ("slo", "alert"),
    "previews": ("preview",),
}
"""Each package's `routes.py` has its kinds, in capitals. A kind uses only earlier ones, so `apply` goes in order."""

_PACKAGE_OF = {kind: package for package, kinds in PACKAGES.items() for kind in kinds}
ORDER = {kind: place for place, kind in enumerate(_PACKAGE_OF)}


class _Kinds(Mapping[str, Kind]):
    def __getitem__(self, name: str) -> Kind:
        return _load(name)

    def __contains__(self, name: object) -> bool:
        return name in _PACKAGE_OF

    def __iter__(self) -> Iterator[str]:
        return iter(_PACKAGE_OF)

    def __len__(self) -> int:
        return len(_PACKAGE_OF)


@cache
def _load(name: str) -> Kind:
    kind: Kind = getattr(importlib.import_module(f"simcloud.{_PACKAGE_OF[name]}.routes"), name.upper())
    return kind


KINDS = _Kinds()


class Outline(NamedTuple):
    scope: str
    actions: list[str]
    """All that a policy can allow on such a resource."""


@cache
def outlines() -> dict[str, Outline]:
    """From the generated catalogue, so that judging a policy loads no capability."""
    catalogue = json.loads((Path(__file__).parent / "client/catalogue.json").read_bytes())
    return {
        kind: Outline(about["scope"], [f"{kind}:{name}" for name in (*about["verbs"], *about["rights"])])
        for kind, about in catalogue.items()
    }
