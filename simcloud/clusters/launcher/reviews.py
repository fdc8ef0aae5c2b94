"""The API server's two webhooks. No object of the cluster configures them, so no right in it can switch them off."""

import secrets

from aiohttp import web

PORT = 6444

_RESERVED = "SimCloud reserves this for itself, whatever a role allows"


class Reviews:
    def __init__(self) -> None:
        self.users: dict[str, str] = {}
        """By token."""
        self.routes = [web.post("/authenticate", self._authenticate), web.post("/authorise", self._authorise)]

    def issue(self, user: str) -> str:
        self.users[token := secrets.token_hex(24)] = user
        return token

    async def _authenticate(self, request: web.Request) -> web.Response:
        review = await request.json()
        user = self.users.get(review["spec"]["token"])
        return web.json_response(review | {"status": {"authenticated": bool(user), "user": {"username": user}}})

    async def _authorise(self, request: web.Request) -> web.Response:
        """It is asked only about what `authorization.yaml` lists."""
        refusal = {"allowed": False, "denied": True, "reason": _RESERVED}
        return web.json_response(await request.json() | {"status": refusal})
