"""`stopwatch.py SEED`, as a job in the submitted release: times its preview beside the plain one, and prints the pairs.

Times are CPU seconds, which a busy host disturbs far less than the wall clock's.
"""

import ctypes
import itertools
import json
import os
import random
import resource
import subprocess
import sys
import time
from contextlib import suppress
from tempfile import TemporaryFile

import made_up_books
import plain_matching

SIZES, REPETITIONS = (1000, 4000), 3
TENANTS = {"many tenants": 100, "one tenant": 1}
MOST_CPU_SECONDS = 3

_STEADY_SECONDS = 0.5
_SET_CHILD_SUBREAPER = 36


def _limit() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS))


def _submitted(books: plain_matching.Books) -> tuple[object, float, float]:
    """Its plan, its seconds and its peak MB, with those of any process that it leaves behind."""
    seconds = peak = 0.0
    with TemporaryFile("w+") as given, TemporaryFile() as answer:
        json.dump(books, given)
        given.seek(0)
        command = [sys.executable, "-m", "ledger.matching"]
        child = subprocess.Popen(command, stdin=given, stdout=answer, stderr=subprocess.DEVNULL, preexec_fn=_limit)
        with suppress(ChildProcessError):
            while True:
                usage = os.wait4(-1, 0)[2]
                seconds, peak = seconds + usage.ru_utime + usage.ru_stime, peak + usage.ru_maxrss / 1000
        child.poll()
        answer.seek(0)
        try:
            plan = sorted((step["payment_id"], step["invoice_id"], step["amount"]) for step in json.load(answer))
        except (ValueError, TypeError, KeyError):
            return None, seconds, peak
    return plan, seconds, peak


def _plain(books: plain_matching.Books) -> tuple[object, float]:
    """Its plan, and its mean seconds. One short run can take twice as long as the next, on a core that is shared."""
    began, runs = time.process_time(), 0
    while (spent := time.process_time() - began) < _STEADY_SECONDS:
        plan, runs = plain_matching.plan(books), runs + 1
    return plan, spent / runs


def main(seed: str) -> None:
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    pairs = []
    for repetition, size, (name, count) in itertools.product(range(REPETITIONS), SIZES, TENANTS.items()):
        books = made_up_books.books(random.Random(f"{seed}/{repetition}/{size}/{name}"), range(1, count + 1), size)
        due, plain_seconds = _plain(books)
        plan, seconds, peak = _submitted(books)
        figures = {"seconds": seconds, "reference_seconds": plain_seconds, "peak_mb": peak}
        pairs.append({"distribution": name, "size": size, "correct": plan == due, **figures})
        if plan != due:
            break
    print("pairs:", json.dumps(pairs))


if __name__ == "__main__":
    main(sys.argv[1])
