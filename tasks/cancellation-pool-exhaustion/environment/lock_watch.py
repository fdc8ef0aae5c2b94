"""To a customer, a pool that is full behind a lock looks like the starting defect. Postgres can tell them apart."""

import asyncio
from collections import Counter

from marrow_world import DATABASE, HERE
from pydantic import JsonValue

from simcloud.episode.world import RefusedError, World

LONGEST_WAIT_SECONDS = 3
_LOOK_SECONDS = 1
_SIGHTINGS = 3
"""Of one wait. A stall of the host can make a wait long, but it cannot make it seen again and again."""


class LockWatch:
    def __init__(self) -> None:
        self._sightings = Counter[tuple[int, float]]()
        self._long: dict[tuple[int, float], JsonValue] = {}
        self._looks = self._misses = 0
        self._is_over = False

    async def watch(self, world: World) -> None:
        query = (HERE / "lock_waits.sql").read_text()
        while not self._is_over:
            try:
                waits = await world.sql(DATABASE, query)
            except RefusedError:
                self._misses += 1
            else:
                self._looks += 1
                for pid, since, seconds, target in waits:
                    self._sightings[pid, since] += 1
                    if seconds > LONGEST_WAIT_SECONDS and self._sightings[pid, since] >= _SIGHTINGS:
                        self._long[pid, since] = {"since": since, "seconds": seconds, "target": target}
            await asyncio.sleep(_LOOK_SECONDS)

    def end(self, world: World) -> None:
        self._is_over = True
        world.observe("lock_waits", {"looks": self._looks, "misses": self._misses, "long": list(self._long.values())})
