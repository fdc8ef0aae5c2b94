"""`simcloud`: builds a task's world and runs its episode."""

import argparse
import gc
import subprocess
from pathlib import Path

TASK = Path("/task")
STATE = Path("/var/lib/simcloud")


def main() -> None:
    parser = argparse.ArgumentParser(prog="simcloud", description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--evidence", type=Path, required=True)
    parser.add_argument("--rebuilt", action="store_true", help="be the verifier's fresh world")
    options = parser.parse_args()

    # Imports dominate a world's start, so the customers' process does its own while this one does ours.
    traffic = subprocess.Popen(
        ["simcloud-customers", str(TASK), str(options.seed)], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    gc.disable()
    import uvloop

    from simcloud.episode.commands import serve
    from simcloud.episode.stages import Episode

    gc.freeze()
    gc.enable()

    async def run() -> None:
        await serve(Episode(TASK, options.seed, options.rebuilt, options.evidence, STATE, traffic))

    uvloop.run(run())
