import json
import signal
import subprocess

import psutil
import pytest

from tests.driving import FSBENCH, SHIP, World, descendant, document, wait_until


def gone(processes):
    return not any(process.is_running() and process.status() != psutil.STATUS_ZOMBIE for process in processes)


def interrupt(tmp_path, moment, number):
    (tmp_path / "agent.sh").write_text("setsid sleep 777 & sleep 3")
    command = [FSBENCH, "run", SHIP, "--agent", f"script:{tmp_path}/agent.sh", "--store", tmp_path, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as trial:
        wait_until(lambda: descendant(trial.pid, moment))
        processes = psutil.Process(trial.pid).children(recursive=True)
        trial.send_signal(number)
        printed = trial.communicate(timeout=120)[0]
    wait_until(lambda: gone(processes), seconds=10)
    return trial.returncode, printed


@pytest.mark.parametrize("moment", ["simcloud-customers", "sleep 777", "--rebuilt"], ids=["start", "work", "verify"])
def test_ctrl_c_leaves_a_record_and_no_process(tmp_path, moment):
    status, printed = interrupt(tmp_path, moment, signal.SIGINT)
    record = json.loads(printed)
    assert (status, record["stop_reason"], record["reward"]) == (130, "cancelled", None)
    assert document("clean", "--store", tmp_path)["unfinished_trials"] == 0


def test_kill_9_leaves_no_process_and_clean_spares_a_running_world(tmp_path):
    with World(SHIP, tmp_path) as neighbour:
        for moment in ("simcloud-customers", "sleep 777", "--rebuilt"):
            interrupt(tmp_path, moment, signal.SIGKILL)
        assert document("clean", "--store", tmp_path)["unfinished_trials"] == 3
        assert neighbour.sc("whoami")["principal"] == "dev"
    assert neighbour.id not in [world["id"] for world in document("world", "list")]
    assert list((tmp_path / "trials").iterdir()) == list((tmp_path / ".staging").iterdir()) == []
