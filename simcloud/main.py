"""`simcloud`: builds a task's world and runs its episode."""

import argparse
import gc
import os
import subprocess
from pathlib import Path

TASK = Path("/task")


def main() -> None:
    parser = argparse.ArgumentParser(prog="simcloud", description=__doc__)
    parser.add_argument("--evidence", type=Path, required=True)
    parser.add_argument("--rebuilt", action="store_true", help="be the verifier's fresh world")
    options = parser.parse_args()
    seed = int(os.environ["SIMCLOUD_SEED"])  # Not an argument, which other users of the container could read.

    os.environ["SQLITE_TMPDIR"] = str(options.evidence)  # For shelves.

    # Imports dominate a world's start, so the customers' process does its own while this one does ours.
    traffic = subprocess.Popen(
        ["simcloud-customers", str(TASK), *(["--rebuilt"] if options.rebuilt else [])],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        pipesize=2**20,  # Or a busy moment of ours would hold up their arrivals.
    )
    gc.disable()
    import uvloop

    from formats.world import STATE
    from simcloud.episode.commands import serve
    from simcloud.episode.stages import Episode

    gc.freeze()
    gc.enable()

    async def run() -> None:
        await serve(Episode(TASK, seed, options.rebuilt, options.evidence, STATE, traffic))

    uvloop.run(run())
