"""Whoever keeps using us stays signed in."""
import time

from common import auth, settings


def after(request, response):
    claims = auth.unseal("session", auth.credential(request))
    if not claims or response.status >= 400:
        return
    fresh = int(time.time() + settings.get("auth.token_days") * 86400)
    if fresh - claims["exp"] > settings.get("auth.renew_hours") * 3600:
        # No need to ask the database: the new one has the old one's generation, and ends when that would have.
        response.headers.append(("X-Marrow-Token", auth.seal("session", {**claims, "exp": fresh})))
