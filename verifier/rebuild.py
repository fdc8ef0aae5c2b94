"""The fresh world that runs the agent's final `/app`: the same SimCloud and SimSaaS, with nothing carried over."""

import os
import secrets
import subprocess
import sys
import time
from pathlib import Path

from formats.evidence import AgentCpu
from simcloud.client import operator
from simcloud.client.api import ClientError

_SUBMITTED = Path("/app")


def rebuild(evidence: Path, cpus: float) -> float:
    """Leaves the world's evidence in `evidence`, unsealed if the world broke. Returns the seconds that it took."""
    started, processes = time.monotonic(), []
    _SUBMITTED.chmod(0o750)  # Stock Harbor opens it to all users, and so to the code that it holds.
    # Not the trial's seed, so that nothing which the agent saw or wrote down is of use here.
    env = {**os.environ, "SIMCLOUD_SEED": str(secrets.randbits(53))}
    for service, options in {"simcloud": ["--rebuilt"], "simsaas": []}.items():
        (evidence / service).mkdir(parents=True)
        processes.append(subprocess.Popen([service, "--evidence", evidence / service, *options], env=env))
    try:
        while not operator.socket_path("simcloud").exists():
            if any(process.poll() is not None for process in processes):
                raise ClientError("failed", "it did not start")
            time.sleep(0.01)
        operator.call("simcloud", "ship")
        cpu = AgentCpu(cores=len(os.sched_getaffinity(0)), quota=cpus, samples=[])
        operator.call("simcloud", "hand-off", cpu.model_dump())
        operator.call("simcloud", "follow-up")
        operator.call("simsaas", "seal")
    except ClientError as error:
        print(f"The rebuilt world broke: {error}", file=sys.stderr)
    finally:
        for process in processes:
            process.kill()
            process.wait()
    return round(time.monotonic() - started, 2)
