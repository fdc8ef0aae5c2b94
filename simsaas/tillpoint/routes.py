"""Tillpoint's public API."""

from collections.abc import Mapping

from aiohttp import web

from simcloud.kit.errors import InvalidError, UnauthenticatedError, validated
from simcloud.kit.serving import api_errors
from simsaas.tillpoint.books import Account
from simsaas.tillpoint.models import ChargeRequest, Page, RefundRequest

_KEY_LENGTH = 255


def application(accounts_by_key: Mapping[str, Account]) -> web.Application:
    routes = web.RouteTableDef()

    def account_of(request: web.Request) -> Account:
        key = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if key not in accounts_by_key:
            raise UnauthenticatedError("send an account's API key as `Authorization: Bearer KEY`")
        return accounts_by_key[key]

    @routes.post("/v1/{collection:charges|refunds}")
    async def create(request: web.Request) -> web.Response:
        account, key, body = account_of(request), request.headers.get("Idempotency-Key"), await request.read()
        if key is not None and not 0 < len(key) <= _KEY_LENGTH:
            raise InvalidError(f"Idempotency-Key: from 1 to {_KEY_LENGTH} characters")
        charging = request.match_info["collection"] == "charges"
        reply, replayed = account.once(
            key, validated(ChargeRequest, body) if charging else validated(RefundRequest, body)
        )
        return web.json_response(reply, status=201, headers={"Idempotent-Replayed": str(replayed).lower()})

    @routes.get("/v1/{collection:charges|refunds}")
    async def page(request: web.Request) -> web.Response:
        account = account_of(request)
        entries = account.charges if request.match_info["collection"] == "charges" else account.refunds
        return web.json_response(account.page(entries, validated(Page, dict(request.query))))

    @routes.get("/v1/charges/{id}")
    async def charge(request: web.Request) -> web.Response:
        account = account_of(request)
        return web.json_response(account.show(account.find(request.match_info["id"])))

    app = web.Application(middlewares=[api_errors], client_max_size=2**16)
    app.add_routes(routes)
    return app
