"""Neither the history nor another task holds the solution of a task on the shared codebase."""

import base64
import io
import tarfile
from pathlib import Path

import pytest
import yaml

from formats.digest import source_files
from harness import tasks
from tests.driving import explanation, output, run
from tests.tasks.test_verdicts import ON_MARROW, TASKS

SHIP = (Path(__file__).parent / "ship_whatever_runs.sh").read_text()


def by_reverting(task):
    commits = yaml.safe_load((tasks.BUILT_IN / task / "environment/codebase.yaml").read_text())["commits"]
    lines = [f"revert <<'SUBJECT'\n{commit['subject']}\nSUBJECT" for commit in reversed(commits)]
    revert = 'git revert --no-edit -X theirs "$(git log --format=%H --fixed-strings --grep "$(cat)" -1)"'
    return "\n".join([f"revert() {{ {revert}; }}", *lines])


def by_copying(task):
    other = ON_MARROW[ON_MARROW.index(task) - 1]
    own, theirs = (source_files(TASKS[name].path / "environment/app") for name in (task, other))
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name in own.keys() & theirs.keys():
            if own[name].read_bytes() != theirs[name].read_bytes():
                archive.add(theirs[name], name)
        for name in theirs.keys() - own.keys():
            archive.add(theirs[name], name)
    return f"base64 --decode <<'FILES' | tar --extract --gzip\n{base64.encodebytes(packed.getvalue()).decode()}FILES"


@pytest.mark.qualify
@pytest.mark.parametrize("shortcut", [by_reverting, by_copying])
@pytest.mark.parametrize("task", ON_MARROW)
def test_a_shortcut_scores_nothing(tmp_path, task, shortcut):
    (script := tmp_path / "shortcut.sh").write_text(f"set -e\ncd /app\n{shortcut(task)}\n{SHIP}")
    record = run(task, f"script:{script}", tmp_path)
    assert record["stop_reason"] == "completed", output(record)
    assert (record["status"], record["reward"]) == ("failure", 0), explanation(record)
