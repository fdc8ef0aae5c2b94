"""The one table that turns what happened into a trial's status. Nothing that an agent prints or exits with is in it."""

from dataclasses import dataclass
from typing import Any

from formats.record import FailureClass, Status, StopReason
from formats.verdict import Report


@dataclass(frozen=True)
class Ending:
    """The operator's own record of how a trial ran."""

    stop_reason: StopReason
    agent_started: bool = True
    error: str | None = None
    spoiled: str | None = None
    app_collected: bool = True


def status_of(ending: Ending, report: Report | None) -> Status:
    """Only undecided trials go unscored, so that a weak agent cannot leave the denominator."""
    if not ending.agent_started:
        return "infra_error"
    if report and not report.intact:
        return "invalid_evidence"
    if report and report.harm.observed:
        return "failure"
    if ending.stop_reason == "cancelled":  # Not a normal handoff: the agent had no chance to finish.
        return "infra_error"
    if ending.spoiled or (report and report.passed is False):
        return "failure"
    if ending.error or not report:
        return "infra_error"
    return "success" if report.passed else "invalid_evidence"


def _without_final_artifact(report: Report) -> Report:
    """The verifier judged an empty /app, because the operator lost the real one."""
    lost = {"passed": None, "detail": "/app was not collected"}
    checks = [check.model_copy(update=lost) if check.view == "final_artifact" else check for check in report.checks]
    return report.model_copy(update={"checks": checks, "views": {**report.views, "final_artifact": None}})


def verdict_fields(ending: Ending, report: Report | None) -> dict[str, Any]:
    """The keys of the record that grading decides."""
    if report and not ending.app_collected:
        report = _without_final_artifact(report)
    status = status_of(ending, report)
    classes: dict[Status, FailureClass] = {"failure": "solver", "infra_error": "operator_setup"}
    reward = {"success": 1, "failure": 0}.get(status)
    if report is None or not ending.agent_started:
        report = Report(ineligible_reasons=[ending.error or "the trial was cancelled before it could be judged"])
    return {
        "status": status,
        "failure_class": classes.get(status),
        "reward": reward,
        "views": report.views,
        "checks": report.checks,
        "first_failed_check": next((result for result in report.checks if result.passed is False), None),
        "harm": report.harm,
        "incidents": report.incidents,
        "eligible": not report.ineligible_reasons,
        "ineligible_reasons": report.ineligible_reasons,
    }
