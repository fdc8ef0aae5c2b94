"""`verify`: judges /evidence and /app by the checks in /tests, and writes to /logs/verifier."""

import argparse
import importlib
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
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


def _ended_in_order(live: WorldEvidence) -> bool:
    with suppress(BrokenEvidenceError, MissingEvidenceError):
        return bool(live.events(Traffic))
    return False


def main() -> None:
    parser = argparse.ArgumentParser(prog="verify", description=__doc__)
    parser.add_argument(
        "--stored", action="store_true", help="judge the rebuilt world's evidence that is there already"
    )
    parser.add_argument("--seals", type=json.loads, default={}, help="the digests that the seals must have, as JSON")
    options = parser.parse_args()
    started = time.time()
    world = load(WorldSeed, Path("/task/world.yaml"))
    evidence = Evidence(world, WorldEvidence(Path("/evidence")), WorldEvidence(OUTPUT / "rebuilt"))

    config = load(TaskConfig, TESTS / "task.toml")
    wanted = world.rebuild and not options.stored and _ended_in_order(evidence.live)
    with ThreadPoolExecutor() as meanwhile:
        rebuilding = (
            meanwhile.submit(rebuild, evidence.rebuilt.folder, config.limits["verifier"].cpus) if wanted else None
        )
        sys.path += [str(TESTS), "/task"]
        checks = [value for value in vars(importlib.import_module("checks")).values() if isinstance(value, Check)]
        with suppress(BrokenEvidenceError, MissingEvidenceError):  # The report will say so.
            evidence.live.read_ahead()
    rebuild_seconds = rebuilding.result() if rebuilding else None
    report = judge(evidence, checks, config.metadata.requirements, options.seals)
    outputs.write(report.model_copy(update={"rebuild_seconds": rebuild_seconds}), OUTPUT, started, time.time())
    for result in report.checks:
        print(f"{result.view} {result.name}: {json.dumps(result.passed)}: {result.detail}")
