"""Runs Tillpoint, and gives the operator its commands."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import aiohttp
from pydantic import JsonValue

from formats.chain import Stream
from formats.world import PaymentsSettings
from simcloud.kit.errors import validated
from simcloud.kit.operator import Command
from simcloud.kit.serving import serving
from simsaas.tillpoint.books import Account
from simsaas.tillpoint.models import OpenAccount, Redeliver, Settle
from simsaas.tillpoint.routes import application
from simsaas.tillpoint.webhooks import Endpoint

PORT = 7100

# A webhook can lead to a charge, and that to webhooks. New customers never stop, so waiting must.
_GENERATIONS = 2


@asynccontextmanager
async def tillpoint(settings: PaymentsSettings, seed: int, books: Stream) -> AsyncIterator[dict[str, Command]]:
    accounts: dict[str, Account] = {}
    endpoints: dict[str, Endpoint] = {}

    def pending() -> list[asyncio.Task[None]]:
        return [task for endpoint in endpoints.values() for task in endpoint.pending]

    async def open_account(body: bytes) -> JsonValue:
        request, key = validated(OpenAccount, body), f"tpk_{secrets.token_hex(20)}"
        name = request.account
        endpoint = endpoints[name] = Endpoint(request.webhook_url, f"{seed}/{name}/events", settings, books, session)
        accounts[key] = Account(name, seed, settings.soft_decline_issuers, books, endpoint.announce)
        for charge in request.charges:
            accounts[key].enter(charge)
        for refund in request.refunds:
            accounts[key].enter(refund)
        return {"api_key": key, "webhook_secret": endpoint.secret}

    async def redeliver(body: bytes) -> JsonValue:
        request = validated(Redeliver, body)
        endpoints[request.account].redeliver(request.payment_methods)
        return "redelivering"

    async def settle(body: bytes) -> JsonValue:
        """Wait until the webhooks that are due now, and those that they lead to, have been accepted."""
        with suppress(TimeoutError):
            async with asyncio.timeout(validated(Settle, body).seconds):
                for _ in range(_GENERATIONS):
                    if tasks := pending():
                        await asyncio.wait(tasks)
        return {"pending": len(pending())}

    async with aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as session:
        try:
            async with serving(application(accounts), PORT):
                yield {"open-account": open_account, "redeliver": redeliver, "settle": settle}
        finally:
            for task in (tasks := pending()):
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
