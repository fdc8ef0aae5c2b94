"""The firm that carries top-ups. It reads one of production's queues, and writes to another."""

import asyncio
import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from depots import HEAVY

from simcloud.episode.world import RefusedError, World

HAULAGE, ARRIVALS = "prod/queue/haulage", "prod/queue/arrivals"
_QUICK_SECONDS, _SLOW_SECONDS = 0.3, 5


def notice(top_ups: Sequence[int], at: datetime, is_older_form: bool) -> str:
    """Only the older form can name several top-ups."""
    moment = at.isoformat(timespec="seconds")
    if is_older_form:
        return json.dumps({"consignments": [f"TU-{top_up}" for top_up in top_ups], "docked": moment})
    [top_up] = top_ups
    return json.dumps({"id": top_up, "at": moment})


class Haulier:
    def __init__(self) -> None:
        self.heard: set[int] = set()
        self.forgotten: set[int] = set()
        """Those that it carried too long ago. To hear of one again is to send it a second lorry."""
        self.is_waiting_with: str | None = None
        """Its lorries with this product arrive only when a challenge says."""

    async def work(self, world: World) -> None:
        while True:
            try:
                for message in await world.call(HAULAGE, "receive", max_messages=10, wait_seconds=1):
                    await self._carry(world, message["body"])
                    await world.call(HAULAGE, "ack", receipt=message["receipt"])
            except RefusedError:  # A queue is gone or full, which the checks will see.
                await asyncio.sleep(1)

    async def deliver(self, world: World, *top_ups: int, delay_seconds: float = 0) -> None:
        body = notice(top_ups, datetime.now(UTC) + timedelta(seconds=delay_seconds), is_older_form=len(top_ups) > 1)
        await world.call(ARRIVALS, "send", body=body, delay_seconds=delay_seconds)

    async def _carry(self, world: World, body: str) -> None:
        with suppress(ValueError, TypeError, KeyError, RecursionError):  # It ignores what it cannot read.
            top_up = json.loads(body)
            if top_up["id"] not in self.heard:
                if top_up["sku"] != self.is_waiting_with:
                    seconds = _SLOW_SECONDS if top_up["quantity"] >= HEAVY else _QUICK_SECONDS
                    await self.deliver(world, top_up["id"], delay_seconds=seconds)
                self.heard.add(top_up["id"])
