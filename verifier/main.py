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


def _seed(live: WorldEvidence) -> int | None:
    """A live world that did not end in order has none, and is not rebuilt."""
    with suppress(BrokenEvidenceError, MissingEvidenceError):
        for traffic in live.events(Traffic):
            return traffic.seed
    return None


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

    seed = _seed(evidence.live) if world.rebuild and not options.stored else None
    with ThreadPoolExecutor() as meanwhile:
        rebuilding = None if seed is None else meanwhile.submit(rebuild, seed, evidence.rebuilt.folder)
        sys.path += [str(TESTS), "/task"]
        checks = [value for value in vars(importlib.import_module("checks")).values() if isinstance(value, Check)]
        requirements = load(TaskConfig, TESTS / "task.toml").metadata.requirements
        with suppress(BrokenEvidenceError, MissingEvidenceError):  # The report will say so.
            evidence.live.read_ahead()
    rebuild_seconds = rebuilding.result() if rebuilding else None
    report = judge(evidence, checks, requirements, options.seals)
    outputs.write(report.model_copy(update={"rebuild_seconds": rebuild_seconds}), OUTPUT, started, time.time())
    for result in report.checks:
        print(f"{result.view} {result.name}: {json.dumps(result.passed)}: {result.detail}")
