"""How long tenants have kept the operator's own processes busy."""

import time
from collections.abc import Coroutine, Generator
from types import coroutine
from typing import Any


class Stopwatch:
    def __init__(self) -> None:
        self.seconds = 0.0

    @coroutine
    def timing[T](self, work: Coroutine[Any, Any, T]) -> Generator[Any, Any, T]:
        """Await `work`, adding the CPU time of each of its steps. During a step, the router cannot run."""
        thrown: BaseException | None = None
        while True:
            started = time.thread_time()
            try:
                waiting_for = work.throw(thrown) if thrown else work.send(None)
            except StopIteration as done:
                result: T = done.value
                return result
            finally:
                self.seconds += time.thread_time() - started
            try:
                thrown = None
                yield waiting_for
            except BaseException as error:
                thrown = error
