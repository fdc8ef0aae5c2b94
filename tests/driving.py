"""Driving `fsbench` as a user does."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil

ROOT = Path(__file__).parent.parent
FSBENCH = str(Path(sys.executable).with_name("fsbench"))
CHARGES, SHIP = "stop-double-charges", "ship-checkout-v2"


def fsbench(*arguments, **options):
    return subprocess.run([FSBENCH, *map(str, arguments)], capture_output=True, text=True, timeout=900, **options)


def document(*arguments, **options):
    done = fsbench(*arguments, "--json", **options)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def run(task, agent, store, *arguments, **options):
    return document("run", task, "--agent", agent, "--store", store, *arguments, **options)


def run_script(task, text, folder, *arguments, **options):
    (folder / "agent.sh").write_text(text)
    return run(task, f"script:{folder / 'agent.sh'}", folder / "runs", *arguments, **options)


def reference(task):
    return (ROOT / "tasks" / task / "solution/solve.sh").read_text()


def verdicts(record):
    return {check["name"]: check["passed"] for check in record["checks"]}


def explanation(record):
    unpassed = [f"{check['name']}: {check['detail']}" for check in record["checks"] if not check["passed"]]
    return "\n".join([*unpassed, *record["ineligible_reasons"], str(record["error"]), output(record)[-2000:]])


def output(record):
    path = Path(record["path"], "script/output.txt")
    return path.read_text() if path.is_file() else ""


def stream(record, name):
    lines = Path(record["path"], f"artifacts/evidence/{name}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines[1:]]


def copy_task(name, folder, edits=()):
    """A task of one's own. Each edit is a file, a text in it, and that text's replacement."""
    task = Path(shutil.copytree(ROOT / "tasks" / name, folder / "task"))
    for file, old, new in edits:
        text = (task / file).read_text()
        assert old in text, f"{file} does not hold {old!r}"
        (task / file).write_text(text.replace(old, new))
    return task


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return result


def descendant(pid, words):
    """The process below `pid` whose command line holds `words`."""
    for process in psutil.Process(pid).children(recursive=True):
        try:
            if words in " ".join(process.cmdline()):
                return process
        except psutil.Error:
            continue
    return None


class World:
    def __init__(self, task, store):
        self.id = document("world", "up", task, "--store", store)["id"]

    def shell(self, script):
        return fsbench("world", "shell", self.id, "--", "bash", "-c", script, stdin=subprocess.DEVNULL)

    def ok(self, script):
        done = self.shell(f"set -euo pipefail\n{script}")
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def sc(self, arguments):
        return json.loads(self.ok(f"sc {arguments} --json"))

    def grade(self):
        return document("world", "down", self.id, "--grade")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        fsbench("world", "down", self.id)
