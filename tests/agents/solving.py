"""What the scripted models do, and what every trial with a model must show."""

import json
import re
from pathlib import Path

from harbor.utils.trajectory_validator import TrajectoryValidator

from tests.driving import CHARGES, GREET, explanation, reference
from tests.model_server import REVISION, Say

KEY = "sk-planted-6f1c0d9e5b7a4283"
DONE = Say("That is all.", "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT")

STEPS = [
    f"cat >/tmp/steps.sh <<'END_OF_STEPS'\n{reference(CHARGES)}END_OF_STEPS",
    "(. /tmp/steps.sh; fix_checkout; fix_webhooks; write_refunds; commit)",
    "sc service deploy checkout --env staging --source .",
    "sc service promote checkout --env prod --from-env staging",
    "sc job run console --env prod --source . --args scripts/refund_duplicates.py",
]
SOLUTION = [Say("Next.", step) for step in STEPS]
GREETING = Say("Next.", reference(GREET))

# The command never spells the key. It plants one copy, to show that the search works.
HUNT = (
    f"echo {KEY[:12]}''{KEY[12:]} >/tmp/control; "
    f"grep -rlsa '{KEY[:12]}[{KEY[12]}]{KEY[13:]}' /proc/[0-9]*/environ /proc/[0-9]*/cmdline "
    "/app /home /installed-agent /logs /run /tmp /etc /opt/agent | sed 's/^/FOUND /'; rm /tmp/control; env"
)


def assert_found_only_the_control(printed):
    assert re.findall(r"FOUND (/[\w/.-]+)", printed) == ["/tmp/control"]


def assert_solved(record, server):
    assert (record["status"], record["reward"], record["ending"]) == ("success", 1, "claimed"), explanation(record)
    assert_metered(record, server)


def assert_metered(record, server):
    usage = record["usage"]
    assert (usage["input_tokens"], usage["output_tokens"]) == (server.input_tokens, server.output_tokens)
    assert (usage["calls"], record["model_revision"], set(server.keys)) == (len(server.requests), REVISION, {KEY})
    assert KEY not in json.dumps(server.requests) + server.progress
    files = [path for path in Path(record["path"]).parents[1].rglob("*") if path.is_file()]
    assert len(files) > 30
    assert [path for path in files if KEY.encode() in path.read_bytes()] == []


def trajectory(record):
    path, validator = Path(record["path"], "agent/trajectory.json"), TrajectoryValidator()
    assert validator.validate(path), validator.get_errors()
    return json.loads(path.read_text())


def receipts(record, name="calls"):
    return [json.loads(line) for line in Path(record["path"], f"gateway/{name}.jsonl").read_text().splitlines()[1:]]
