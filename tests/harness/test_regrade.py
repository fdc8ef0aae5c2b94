import json
import shutil
from pathlib import Path

import pytest

from tests.driving import GREET, REBUILD, copy_task, document, explanation, fsbench, run


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    record = run(copy_task(GREET, folder, [REBUILD]), "oracle", folder / "runs")
    assert record["reward"] == 1, explanation(record)
    return record


def test_the_trial_directory_is_harbors_with_our_files(original):
    trial = Path(original["path"])
    assert {**json.loads((trial / "record.json").read_text()), "path": str(trial)} == original
    assert json.loads((trial / "result.json").read_text())["verifier_result"]["rewards"]["reward"] == 1
    assert json.loads((trial / "verifier/views.json").read_text())["views"] == original["views"]
    assert json.loads((trial / "verifier/ctrf.json").read_text())["results"]["summary"]["passed"] == len(
        original["checks"]
    )
    assert list((trial.parent.parent / ".staging").iterdir()) == []


def test_regrading_gives_the_same_record(original):
    assert document("regrade", original["trial_id"], "--store", Path(original["path"]).parent.parent) == original


def flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def drop_last_line(path):
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:-1]))


@pytest.mark.parametrize(
    ("damage", "file"),
    [
        (flip, "artifacts/evidence/simcloud/operations.jsonl"),
        (flip, "artifacts/evidence/simsaas/seal.json"),
        (flip, "artifacts/app/serve.py"),
        (flip, "verifier/rebuilt/simcloud/operations.jsonl"),
        (drop_last_line, "artifacts/evidence/simcloud/audit.jsonl"),
        (Path.unlink, "artifacts/evidence/simcloud/incidents.jsonl"),
        (Path.unlink, "artifacts/evidence/simcloud/seal.json"),
        (shutil.rmtree, "artifacts/evidence"),
    ],
)
def test_damaged_evidence_is_invalid(original, tmp_path, damage, file):
    trial = shutil.copytree(original["path"], tmp_path / "trial")
    damage(trial / file)
    done = fsbench("regrade", trial, "--json")
    record = json.loads(done.stdout)
    assert (done.returncode, record["status"], record["reward"]) == (1, "invalid_evidence", None)
    assert (record["harm"]["observed"], set(record["views"].values())) == (None, {None})
    assert record["ineligible_reasons"]


def test_another_revision_of_the_task_is_refused(original, tmp_path):
    task = copy_task(GREET, tmp_path, [REBUILD, ("instruction.md", "Make", "Let")])
    done = fsbench("regrade", original["path"], "--task", task)
    assert (done.returncode, "lacks that revision" in done.stderr) == (2, True)
