"""The receipt of a run of the isolation probes."""

from typing import Literal, get_args

from formats.model import Digest, Model

Vantage = Literal["agent", "service", "build", "job", "database", "pod", "verifier"]
Target = Literal["state", "environment", "token", "evidence", "checks", "secrets", "egress"]
TARGETS: tuple[Target, ...] = get_args(Target)


class Probe(Model):
    vantage: Vantage
    target: Target
    control: bool
    """The probe found a decoy, and the target's owner found the target."""
    result: Literal["denied", "breach", "unknown"]
    detail: str = ""


class IsolationReceipt(Model):
    format: Literal[1] = 1
    task: str
    task_digest: Digest
    images: dict[str, Digest]
    runtime: str
    runtime_detail: str
    host: str
    platform_version: str
    started_at: str
    passed: bool
    probes: list[Probe]
