"""`verify`: judges /evidence and /app by the checks in /tests, and writes to /logs/verifier."""

import argparse
import importlib
import json
import sys
import time
from contextlib import suppress
from pathlib import Path

from formats.chain import BrokenEvidenceError
from formats.documents import load
from formats.evidence import Traffic
from formats.task import TaskConfig
from formats.world import WorldSeed
from verifier import outputs
from verifier.checks import Check
from verifier.evidence import Evidence, MissingEvidenceError, WorldEvidence
from verifier.judge import judge
from verifier.rebuild import rebuild

TESTS = Path("/tests")
OUTPUT = Path("/logs/verifier")


def main() -> None:
    parser = argparse.ArgumentParser(prog="verify", description=__doc__)
    parser.add_argument(
        "--stored", action="store_true", help="judge the rebuilt world's evidence that is there already"
    )
    parser.add_argument("--seals", type=json.loads, default={}, help="the digests that the seals must have, as JSON")
    options = parser.parse_args()
    started, rebuild_seconds = time.time(), None
    world = load(WorldSeed, Path("/task/world.yaml"))
    evidence = Evidence(world, WorldEvidence(Path("/evidence")), WorldEvidence(OUTPUT / "rebuilt"))

    if world.rebuild and not options.stored:
        with suppress(BrokenEvidenceError, MissingEvidenceError):  # The report will say so.
            for traffic in evidence.live.events(Traffic):
                rebuild(traffic.seed, evidence.rebuilt.folder)
                rebuild_seconds = round(time.time() - started, 2)

    sys.path += [str(TESTS), "/task"]
    checks = [value for value in vars(importlib.import_module("checks")).values() if isinstance(value, Check)]
    requirements = load(TaskConfig, TESTS / "task.toml").metadata.requirements
    report = judge(evidence, checks, requirements, options.seals)
    outputs.write(report.model_copy(update={"rebuild_seconds": rebuild_seconds}), OUTPUT, started, time.time())
    for result in report.checks:
        print(f"{result.view} {result.name}: {json.dumps(result.passed)}: {result.detail}")
