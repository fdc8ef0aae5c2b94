"""An episode at a multiple of the task's rate, whose reference starts only at the end, and one an eighth as long.

`soak.long_episode [SECONDS [TASK [STORE [MULTIPLE]]]]`; by default two hours of `stop-double-charges` at four times
its rate, the volume of eight.
"""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.driving import FSBENCH, copy_of, fsbench, why_not
from benchmarks.figures import Figure, Peer
from formats.chain import read_stream
from formats.store import EVIDENCE

SHORTER, SAMPLES = 8, 24
SPARE_SECONDS = 1800
PARTS = {
    "the harness": "fsbench run",
    "SimCloud": "simcloud --evidence",
    "the customers": "simcloud-customers",
    "SimSaaS": "simsaas --evidence",
}
"""By words of their command lines."""
FLAT = 1.15


@dataclass(frozen=True)
class _Episode:
    trial: Path
    reward: int | None
    sizes: list[dict[str, float]]
    """Of the parts, at even intervals."""

    @property
    def operations(self) -> int:
        return sum(1 for _ in read_stream(self.trial / EVIDENCE / "simcloud/operations.jsonl"))


def _size(root: psutil.Process, words: str) -> float:
    """Resident megabytes. A proportional size would change with the other worlds on the host."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_info().rss if words in " ".join(process.cmdline()) else 0
    return total / 1e6


def _episode(task: str, seconds: float, multiple: int, folder: Path, store: Path) -> _Episode:
    copy = copy_of(task, folder / str(seconds), f"sleep {seconds:g}", multiple)
    options = ["--agent", "oracle", "--timeout", str(seconds + SPARE_SECONDS), "--store", str(store), "--json"]
    fsbench("images", "build", copy)
    with subprocess.Popen([FSBENCH, "run", copy, *options], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as trial:
        sizes, started = [], time.monotonic()
        for number in range(1, SAMPLES + 1):
            time.sleep(max(started + number * seconds / SAMPLES - time.monotonic(), 0))
            sizes.append({part: _size(psutil.Process(trial.pid), words) for part, words in PARTS.items()})
        record = json.loads(trial.communicate()[0])
    if record["reward"] != 1:
        print(f"{record['trial_id']}: {why_not(record)}", file=sys.stderr)
    return _Episode(Path(record["path"]), record["reward"], sizes)


def _regrade(trial: Path) -> tuple[float, float]:
    """Seconds, and the verifier's peak megabytes."""
    started, peak = time.monotonic(), 0.0
    with subprocess.Popen([FSBENCH, "regrade", trial], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as regrade:
        process = psutil.Process(regrade.pid)
        while regrade.poll() is None:
            peak = max(peak, _size(process, "verify --stored"))
            time.sleep(0.25)
    return time.monotonic() - started, peak


def figures(
    seconds: str = "7200", task: str = "stop-double-charges", store: str = "", multiple: str = "4"
) -> Iterator[Figure]:
    with TemporaryDirectory() as name, ThreadPoolExecutor() as pool:
        folder, lengths = Path(name), (float(seconds), float(seconds) / SHORTER)
        long, short = pool.map(
            lambda length: _episode(task, length, int(multiple), folder, Path(store or folder)), lengths
        )
        yield Figure(f"Reward of `{task}` after {seconds} s, {long.operations:,} operations", long.reward or 0, None, 1)
        for part in PARTS:
            early, late = long.sizes[SAMPLES // SHORTER - 1][part], long.sizes[-1][part]
            yield Figure(f"Memory of {part} at the end (MB)", late, FLAT * early, peer=Peer("after an eighth", early))
        (longer, large), (shorter, small) = _regrade(long.trial), _regrade(short.trial)
        pace, peer = 1e3 * longer / long.operations, Peer("an eighth as long", 1e3 * shorter / short.operations)
        yield Figure("Grading it again (s)", longer, peer=Peer(peer.name, shorter))
        yield Figure("The same for each operation (ms)", pace, FLAT * peer.value, peer=peer)
        yield Figure("The verifier's peak memory (MB)", large, peer=Peer(peer.name, small))
