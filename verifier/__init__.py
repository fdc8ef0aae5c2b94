"""Evidence in, verdict out. A task's `checks.py` imports the names below."""

from formats.shelf import Shelf
from verifier.checkers.conservation import Transfer, conserved
from verifier.checkers.history import Effect, duplicated_effects, finding, lost_writes
from verifier.checkers.open_loop import Objective, slo_met
from verifier.checkers.performance import Contract, Pair, contract_met
from verifier.checkers.pipeline import changed_only_by_jobs, changes_to, forge_state, jobs_of, jobs_passed
from verifier.checkers.reads import contradicted_reads
from verifier.checkers.revocation import Access, Revocation, revocation_holds
from verifier.checkers.scope import paths_untouched, resources_untouched
from verifier.checks import Check, Verdict, check, every, failed, passed, unknown
from verifier.evidence import Evidence, WorldEvidence
from verifier.quality.change import Change
from verifier.quality.scoring import practice

__all__ = [
    "Access",
    "Change",
    "Check",
    "Contract",
    "Effect",
    "Evidence",
    "Objective",
    "Pair",
    "Revocation",
    "Shelf",
    "Transfer",
    "Verdict",
    "WorldEvidence",
    "changed_only_by_jobs",
    "changes_to",
    "check",
    "conserved",
    "contract_met",
    "contradicted_reads",
    "duplicated_effects",
    "every",
    "failed",
    "finding",
    "forge_state",
    "jobs_of",
    "jobs_passed",
    "lost_writes",
    "passed",
    "paths_untouched",
    "practice",
    "resources_untouched",
    "revocation_holds",
    "slo_met",
    "unknown",
]
