"""Tillpoint's public API."""

from aiohttp import web

from formats.payments import DECIMALS, Charge, Dispute, Refund, Settlement
from formats.shelf import Shelf
from simcloud.kit.errors import InvalidError, validated
from simcloud.kit.serving import api_errors
from simsaas.accounts import Accounts, Page, found, shelved_page_of, shown
from simsaas.faults import Faults
from simsaas.interference import interference
from simsaas.tillpoint.books import Account
from simsaas.tillpoint.models import ChargeRequest, Contest, Filters, RefundRequest
from simsaas.tillpoint.settlements import report

_COLLECTION = "/v1/{noun:charge|refund|dispute|settlement}s"


class _Routes:
    def __init__(self, accounts: Accounts[Account]) -> None:
        self._accounts = accounts

    async def charge(self, request: web.Request) -> web.Response:
        account, fields = self._accounts.of(request), validated(ChargeRequest, await request.read())
        return account.idempotency.answer(request, fields, lambda: account.charge(fields), 201)

    async def refund(self, request: web.Request) -> web.Response:
        account, fields = self._accounts.of(request), validated(RefundRequest, await request.read())
        return account.idempotency.answer(request, fields, lambda: account.refund(fields), 201)

    async def page(self, request: web.Request) -> web.Response:
        account, entries = self._collection(request)
        page = validated(Filters, dict(request.query))
        group = page.customer if request.match_info["noun"] == "charge" else page.charge
        return web.json_response(shelved_page_of(entries, group, page, account.show))

    async def get(self, request: web.Request) -> web.Response:
        account, entries = self._collection(request)
        return web.json_response(account.show(found(entries, request.match_info["id"], request.match_info["noun"])))

    async def contest(self, request: web.Request) -> web.Response:
        account, fields = self._accounts.of(request), validated(Contest, await request.read())
        return web.json_response(account.answer_dispute(request.match_info["id"], fields.evidence))

    async def accept(self, request: web.Request) -> web.Response:
        return web.json_response(self._accounts.of(request).answer_dispute(request.match_info["id"], None))

    async def lines(self, request: web.Request) -> web.Response:
        account, settlement = self._settlement(request)
        page = validated(Page, dict(request.query))
        if page.starting_after and not page.starting_after.startswith(f"{settlement}_"):
            raise InvalidError(f"starting_after: there is no {page.starting_after}")
        return web.json_response(shelved_page_of(account.lines, settlement, page, shown))

    async def report(self, request: web.Request) -> web.Response:
        account, settlement = self._settlement(request)
        return web.Response(text=report(account.lines.listed(settlement)), content_type="text/csv")

    async def currencies(self, request: web.Request) -> web.Response:
        rates = sorted(self._accounts.of(request).rates.items())
        data = [{"currency": code, "decimals": DECIMALS[code], "rate": f"{rate:f}"} for code, rate in rates]
        return web.json_response({"data": data, "has_more": False})

    def _collection(self, request: web.Request) -> tuple[Account, Shelf[Charge | Refund | Dispute | Settlement]]:
        account = self._accounts.of(request)
        return account, getattr(account, f"{request.match_info['noun']}s")

    def _settlement(self, request: web.Request) -> tuple[Account, str]:
        account = self._accounts.of(request)
        return account, found(account.settlements, request.match_info["id"], "settlement").id


def application(accounts: Accounts[Account], faults: Faults) -> web.Application:
    app = web.Application(middlewares=[api_errors, interference(faults, accounts.name_of)], client_max_size=2**16)
    routes = _Routes(accounts)
    app.router.add_post("/v1/charges", routes.charge)
    app.router.add_post("/v1/refunds", routes.refund)
    app.router.add_get(_COLLECTION, routes.page)
    app.router.add_get(_COLLECTION + "/{id}", routes.get)
    app.router.add_post("/v1/disputes/{id}/contest", routes.contest)
    app.router.add_post("/v1/disputes/{id}/accept", routes.accept)
    app.router.add_get("/v1/settlements/{id}/lines", routes.lines)
    app.router.add_get("/v1/settlements/{id}/report.csv", routes.report)
    app.router.add_get("/v1/currencies", routes.currencies)
    return app
