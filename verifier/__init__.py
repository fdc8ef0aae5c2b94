"""Evidence in, verdict out. A task's `checks.py` imports the names below."""

from verifier.checks import Check, Verdict, check, every, failed, passed, unknown
from verifier.evidence import Evidence, WorldEvidence
from verifier.history import Effect, duplicated_effects, finding, lost_writes

__all__ = [
    "Check",
    "Effect",
    "Evidence",
    "Verdict",
    "WorldEvidence",
    "check",
    "duplicated_effects",
    "every",
    "failed",
    "finding",
    "lost_writes",
    "passed",
    "unknown",
]
