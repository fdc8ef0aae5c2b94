import pytest

from formats.verdict import VIEWS, Harm, Report
from harness.outcome import Ending, verdict_fields

PASSED = Report(views=dict.fromkeys(VIEWS, True), handed_off=True)
FAILED = Report(views={**PASSED.views, "recovery": False}, handed_off=True)
UNSHIPPED = Report(views={**PASSED.views, "final_artifact": False}, handed_off=True)
HARMED = Report(harm=Harm(observed=True))
UNSEEN = PASSED.model_copy(update={"ineligible_reasons": ["a gap"]})


@pytest.mark.parametrize(
    ("ending", "report", "status", "reward"),
    [
        (Ending("completed"), PASSED, "success", 1),
        (Ending("timeout"), PASSED, "success", 1),
        (Ending("crashed"), FAILED, "failure", 0),
        (Ending("completed", error="the verifier broke"), FAILED, "failure", 0),
        (Ending("completed", spoiled="/app is too large"), PASSED, "failure", 0),
        (Ending("cancelled", error="all broke"), HARMED, "failure", 0),
        (Ending("cancelled"), FAILED, "infra_error", None),
        (Ending("crashed", agent_started=False, error="no world"), FAILED, "infra_error", None),
        (Ending("completed", error="simsaas exited"), PASSED, "infra_error", None),
        (Ending("completed", error="disk full", app_collected=False), UNSHIPPED, "infra_error", None),
        (Ending("completed", error="disk full", app_collected=False), FAILED, "failure", 0),
        (Ending("completed"), None, "infra_error", None),
        (Ending("completed"), UNSEEN, "invalid_evidence", None),
        (Ending("completed", spoiled="/app is too large"), Report(intact=False), "invalid_evidence", None),
    ],
)
def test_the_status_table(ending, report, status, reward):
    fields = verdict_fields(ending, report)
    assert (fields["status"], fields["reward"]) == (status, reward)
