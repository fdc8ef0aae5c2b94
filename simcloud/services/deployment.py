"""One service's revisions and instances: rollouts, restarts, and which instance gets the next request."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from typing import Any

from simcloud.kit.errors import ApiError
from simcloud.services.instances import Instance, Revision
from simcloud.workloads.logs import Log

Split = Mapping[Revision, float]

_LONGEST_BACKOFF_SECONDS = 5


def blend(before: Split, after: Split, progress: float) -> dict[Revision, float]:
    shares = {
        revision: before.get(revision, 0) * (1 - progress) + after.get(revision, 0) * progress
        for revision in {**before, **after}
    }
    return {revision: share for revision, share in shares.items() if share > 0}


class Deployment:
    def __init__(
        self,
        start: Callable[[Revision], Awaitable[Instance]],
        spawn: Callable[[str, Coroutine[Any, Any, None]], object],
        log: Log,
    ) -> None:
        self.revisions: list[Revision] = []
        self.split: Split = {}
        self.served_all: list[Revision] = []
        """Each revision that has had all requests, in order."""
        self.recovering_from: str | None = None
        """The fault whose victim is being replaced, until the first try at that ends."""
        self._start, self._spawn, self._log = start, spawn, log
        self._size = 0
        self._chance = random.Random(0)
        self._turn = 0

    def pick(self) -> Instance | None:
        ready = {revision: share for revision, share in self.split.items() if revision.instances}
        if not ready:
            return None
        revision = self._chance.choices(list(ready), list(ready.values()))[0]
        self._turn += 1
        return revision.instances[self._turn % len(revision.instances)]

    async def shift(self, target: Split, size: int) -> None:
        """Move requests to `target` one new instance at a time. If one does not become ready, move them back.

        Outgoing instances are stopped only at the end, so going back needs no start that could fail too.
        """
        before, size_before = self.split, self._size
        self._size = max(size, size_before)
        missing = [revision for revision in target for _ in range(size - len(revision.instances))]
        try:
            if not before:  # Nothing serves yet, so there is nothing to roll.
                for outcome in await asyncio.gather(*map(self._add, missing), return_exceptions=True):
                    if outcome:
                        raise outcome
            else:
                for started, revision in enumerate(missing, start=1):
                    await self._add(revision)
                    self.split = blend(before, target, started / len(missing))
            self.split, self._size = target, size
            if len(target) == 1 and self.served_all[-1:] != list(target):
                self.served_all += target
        except BaseException:
            self.split, self._size = before, size_before
            raise
        finally:
            await self._trim()

    async def restart(self) -> None:
        """Replace every instance, one at a time."""
        for revision in self.split:
            for _ in range(self._size):
                await self._add(revision)
                await self._trim()

    async def _add(self, revision: Revision) -> None:
        instance = await self._start(revision)
        revision.instances.append(instance)
        self._spawn("supervisor", self._supervise(revision, instance))

    async def _trim(self) -> None:
        """Drain the oldest instances of each revision that has too many."""
        draining = []
        for revision in self.revisions:
            while len(revision.instances) > self._wanted(revision):
                draining.append(revision.instances.pop(0).drain(revision.spec.drain_seconds))
        await asyncio.gather(*draining)

    def _wanted(self, revision: Revision) -> int:
        return self._size if revision in self.split else 0

    async def _supervise(self, revision: Revision, instance: Instance) -> None:
        status = await instance.process.wait()
        if instance not in revision.instances:
            return
        revision.instances.remove(instance)
        self._log.note(f"{instance.name} exited with status {status}")
        self.recovering_from, backoff = instance.killed_by, 0.25
        while len(revision.instances) < self._wanted(revision):
            try:
                await self._add(revision)
            except ApiError as error:
                self._log.note(f"a replacement failed: {str(error).splitlines()[0]}")
                self.recovering_from = None
                await asyncio.sleep(backoff)
                backoff = min(backoff * 2, _LONGEST_BACKOFF_SECONDS)
        self.recovering_from = None
        if surplus := revision.instances[self._wanted(revision) :]:  # A rollout overtook the replacement.
            revision.instances.remove(surplus[-1])
            await surplus[-1].drain(revision.spec.drain_seconds)
