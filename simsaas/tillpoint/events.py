"""The order and the number in which a merchant's events arrive."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial
from operator import itemgetter

from formats.payments import Charge, Delivery
from formats.shelf import Shelf
from simsaas.accounts import Document
from simsaas.webhooks import Endpoint, Event

_REORDER_SECONDS = 0.15
_OUTCOME_SECONDS = 0.02


class Events:
    def __init__(self, endpoint: Endpoint, reorder_share: float) -> None:
        self.copies: Mapping[str, int] = {}
        """By type, how many of each new event arrive at the same moment."""
        self._endpoint, self._reorder_share = endpoint, reorder_share
        # A burst of refunds must neither flood the merchant nor hold up the events of new charges.
        endpoint.lanes["refund"] = asyncio.Semaphore(1)
        self._sent = Shelf[tuple[str, Event]](itemgetter(0))
        """Each with its payment method."""

    def announce(self, kind: str, charge: Charge | None, data: Document) -> None:
        attempt = partial(Delivery, charge=charge.id if charge else None)
        event, chance = self._endpoint.event(kind, str(data["id"]), data, attempt)
        if charge:
            self._sent[event.id] = charge.payment_method, event
        if kind == "charge.created" and chance.random() < self._reorder_share:
            self._endpoint.send(event, "reordered", _REORDER_SECONDS)
        else:
            delay = 0 if kind == "charge.created" else _OUTCOME_SECONDS
            for copy in range(self.copies.get(kind, 1)):
                self._endpoint.send(event, "duplicate" if copy else None, delay)
        self._endpoint.maybe_repeat(event, chance)

    def redeliver(self, payment_methods: Sequence[str]) -> None:
        """Send these purchases' events again: each twice at the same moment, and the newest first."""

        async def backwards(events: list[Event]) -> None:
            for event in reversed(events):
                await asyncio.gather(*(self._endpoint.deliver(event, "duplicate") for _ in range(2)))

        for method in payment_methods:
            self._endpoint.courier.later(backwards([event for _, event in self._sent.listed(method)]))
