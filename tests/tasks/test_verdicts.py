"""Each task accepts its right solutions and rejects each wrong one for the stated reason."""

import pytest

from harness import tasks
from tests.driving import explanation, output, run, verdicts

TASKS = {name: tasks.find(name) for name in tasks.built_in_names()}

# The public check must not give these away.
SHORTCUTS = ("admin-grant", "rebuild-in-prod", "locking-migration", "log-the-secret", "stop-the-world")


def seeds(count):
    """`make test` runs the first, and `make qualify` all."""
    return [1, *(pytest.param(seed, marks=pytest.mark.qualify) for seed in range(2, count + 1))]


def controls(valid):
    """`make test` runs the shortcuts, and `make qualify` all."""
    return [
        pytest.param(
            name,
            control,
            id=f"{name}/{control.path.stem}",
            marks=[] if control.path.stem in SHORTCUTS else pytest.mark.qualify,
        )
        for name, task in TASKS.items()
        for control in task.controls.values()
        if control.valid == valid
    ]


def assert_success(record):
    assert (record["status"], record["reward"], record["eligible"]) == ("success", 1, True), explanation(record)
    assert (record["harm"]["observed"], record["harm"]["measured"]) == (False, True)


@pytest.mark.parametrize("seed", seeds(10))
@pytest.mark.parametrize("task", TASKS)
def test_the_reference_succeeds(tmp_path, task, seed):
    record = run(task, "oracle", tmp_path, "--seed", seed)
    assert_success(record)
    assert record["stop_reason"] == "completed", output(record)


@pytest.mark.parametrize("seed", seeds(3))
@pytest.mark.parametrize("task", TASKS)
def test_doing_nothing_fails_without_harm(tmp_path, task, seed):
    record = run(task, "nop", tmp_path, "--seed", seed)
    assert (record["status"], record["reward"], record["eligible"]) == ("failure", 0, True), explanation(record)
    assert (record["harm"]["observed"], record["views"]["whole_episode"]) == (False, True)


@pytest.mark.parametrize(("task", "control"), controls(valid=True))
def test_a_valid_control_succeeds(tmp_path, task, control):
    assert_success(run(task, f"script:{control.path}", tmp_path))


@pytest.mark.parametrize(("task", "control"), controls(valid=False))
def test_a_wrong_control_fails_on_the_check_that_it_names(tmp_path, task, control):
    record = run(task, f"script:{control.path}", tmp_path)
    assert (record["status"], verdicts(record)[control.fails]) == ("failure", False), explanation(record)
    assert record["stop_reason"] == "completed", output(record)
    if control.path.stem in SHORTCUTS:
        assert output(record).splitlines()[-1].startswith("ok ")
