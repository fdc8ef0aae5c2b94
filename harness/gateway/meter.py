"""A trial's budget, and its receipts."""

import asyncio
import itertools
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from formats.chain import Stream
from formats.receipts import LOST, Receipt
from formats.track import Budget
from harness.gateway.prices import cost
from harness.gateway.screening import Request

MAX_CALLS_AT_ONCE = 8
MAX_REFUSALS_KEPT = 1000
LOST_CALLS_IN_A_ROW = 3
"""After this many, waiting for the provider only keeps a world running."""


class OutOfBudgetError(Exception):
    pass


@dataclass(frozen=True)
class _Amount:
    calls: int = 0
    tokens: int = 0
    dollars: float = 0

    def __add__(self, other: "_Amount") -> "_Amount":
        return _Amount(self.calls + other.calls, self.tokens + other.tokens, self.dollars + other.dollars)


class Meter:
    def __init__(self, budget: Budget, stream: Stream) -> None:
        self.receipts: list[Receipt] = []
        self.numbers = itertools.count(1)
        self.futile = asyncio.Event()
        """The agent can get nothing more from its model."""
        self._budget, self._stream = budget, stream
        self._spent = _Amount()
        self._reserved: list[_Amount] = []
        self._settled = asyncio.Event()
        self._refusals: Counter[str] = Counter()
        self._lost = 0

    @asynccontextmanager
    async def admitted(self, request: Request) -> AsyncIterator[None]:
        """A call waits while those under way might use up the budget, so that many at once cannot overrun it."""
        while len(self._reserved) >= MAX_CALLS_AT_ONCE or (
            self._reserved and self._limit_reached(sum(self._reserved, self._spent))
        ):
            self._settled.clear()
            await self._settled.wait()
        if limit := self._limit_reached(self._spent):
            self.futile.set()
            raise OutOfBudgetError(f"the trial's budget of {limit} is used up")
        price, estimate = request.route.used.price, request.estimate
        amount = _Amount(1, estimate.input + estimate.output, cost(price, estimate) if price else 0)
        self._reserved.append(amount)
        try:
            yield
        finally:
            self._reserved.remove(amount)
            self._settled.set()

    def record(self, receipt: Receipt) -> None:
        if receipt.outcome in ("refused", "out_of_budget"):
            self._refusals[receipt.outcome] += 1
            if self._refusals[receipt.outcome] > MAX_REFUSALS_KEPT:
                return
        else:
            lost = receipt.outcome in LOST
            self._spent += _Amount(0 if lost else 1, receipt.charged_tokens, receipt.charged_usd)
            self._lost = self._lost + 1 if lost else 0
            if self._lost >= LOST_CALLS_IN_A_ROW:
                self.futile.set()
            elif not self._refusals["out_of_budget"]:
                self.futile.clear()
        self.receipts.append(receipt)
        self._stream.append(receipt)

    def _limit_reached(self, amount: _Amount) -> str | None:
        budget = self._budget
        if budget.calls and amount.calls >= budget.calls:
            return f"{budget.calls:,} calls"
        if budget.tokens and amount.tokens >= budget.tokens:
            return f"{budget.tokens:,} tokens"
        if budget.cost_usd and amount.dollars >= budget.cost_usd:
            return f"${budget.cost_usd:g}"
        return None
