"""The fresh world that runs the agent's final `/app`: the same SimCloud and SimSaaS, with nothing carried over."""

import subprocess
import sys
import time
from pathlib import Path

from simcloud.client import operator
from simcloud.client.api import ClientError


def rebuild(seed: int, evidence: Path) -> float:
    """Leaves the world's evidence in `evidence`, unsealed if the world broke. Returns the seconds that it took."""
    started = time.monotonic()
    commands = {"simcloud": ["--seed", str(seed), "--rebuilt"], "simsaas": []}
    processes = []
    for service, options in commands.items():
        (evidence / service).mkdir(parents=True)
        processes.append(subprocess.Popen([service, "--evidence", evidence / service, *options]))
    try:
        while not operator.socket_path("simcloud").exists():
            if any(process.poll() is not None for process in processes):
                raise ClientError("failed", "it did not start")
            time.sleep(0.01)
        operator.call("simcloud", "follow-up")
        operator.call("simsaas", "seal")
    except ClientError as error:
        print(f"The rebuilt world broke: {error}", file=sys.stderr)
    finally:
        for process in processes:
            process.kill()
            process.wait()
    return round(time.monotonic() - started, 2)
