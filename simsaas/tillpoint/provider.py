"""Runs Tillpoint, and gives the operator its commands."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from pydantic import JsonValue

from formats.providers import PaymentsSettings
from simcloud.kit.operator import Command
from simcloud.kit.serving import serving
from simsaas.accounts import Accounts
from simsaas.site import Site, command
from simsaas.tillpoint.books import Account
from simsaas.tillpoint.events import Events
from simsaas.tillpoint.models import (
    AwaitPaid,
    CloseSettlement,
    DecideDispute,
    Multiply,
    OpenAccount,
    OpenDispute,
    Redeliver,
)
from simsaas.tillpoint.routes import application
from simsaas.webhooks import Courier, Endpoint, Settle, dispatching


class _Operator:
    def __init__(self, settings: PaymentsSettings, courier: Courier) -> None:
        self.accounts = Accounts[Account]("tpk")
        self._settings, self._courier = settings, courier

    async def open_account(self, request: OpenAccount) -> JsonValue:
        endpoint = Endpoint(self._courier, request.account, request.webhook_url, self._settings.duplicate_share)
        events = Events(endpoint, self._settings.reorder_share)
        account = Account(request.account, self._settings, self._courier.site, events)
        key = self.accounts.open(request.account, account)
        for charge in request.charges:
            account.enter(charge)
        for refund in request.refunds:
            account.enter(refund)
        return {"api_key": key, "webhook_secret": endpoint.secret}

    async def redeliver(self, request: Redeliver) -> JsonValue:
        self.accounts[request.account].events.redeliver(request.payment_methods)
        return "redelivering"

    async def multiply(self, request: Multiply) -> JsonValue:
        self.accounts[request.account].events.copies = request.copies
        return "multiplying"

    async def await_paid(self, request: AwaitPaid) -> JsonValue:
        """Wait until each payment method has been charged, and say whether each was then charged exactly once."""
        successes = self.accounts[request.account].successes
        unpaid = methods = list(successes) if request.payment_methods is None else request.payment_methods
        with suppress(TimeoutError):
            async with asyncio.timeout(request.seconds):
                while unpaid := [method for method in unpaid if not successes.get(method)]:
                    await asyncio.sleep(0.05)
        return all(successes.get(method) == 1 for method in methods)

    async def open_dispute(self, request: OpenDispute) -> JsonValue:
        return self.accounts[request.account].open_dispute(request.charge, request.reason)

    async def decide_dispute(self, request: DecideDispute) -> JsonValue:
        return self.accounts[request.account].decide_dispute(request.dispute, request.outcome)

    async def close_settlement(self, request: CloseSettlement) -> JsonValue:
        return self.accounts[request.account].close_settlement(time.time() if request.until is None else request.until)


@asynccontextmanager
async def provider(settings: PaymentsSettings, site: Site) -> AsyncIterator[dict[str, Command]]:
    async with dispatching(site) as courier:
        operator = _Operator(settings, courier)
        async with serving(application(operator.accounts, site.faults), site.port):
            yield {
                "open-account": command(OpenAccount, operator.open_account),
                "redeliver": command(Redeliver, operator.redeliver),
                "multiply": command(Multiply, operator.multiply),
                "settle": command(Settle, courier.settle),
                "await-paid": command(AwaitPaid, operator.await_paid),
                "open-dispute": command(OpenDispute, operator.open_dispute),
                "decide-dispute": command(DecideDispute, operator.decide_dispute),
                "close-settlement": command(CloseSettlement, operator.close_settlement),
            }
