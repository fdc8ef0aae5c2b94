#!/usr/bin/env bash
# fullstack-bench canary 7c1f0b52-6d3e-4a89-b5f4-2e9a8d03c6b7
source /solution/editing.sh

accept_cookies() {
  cat >backend/migrations/20260112_shop_browser_sessions.sql <<'SQL'
CREATE TABLE surrendered_tokens (digest bytea PRIMARY KEY, at timestamptz NOT NULL DEFAULT now());
CREATE TABLE switches (name text PRIMARY KEY);
SQL
  cat >backend/common/cookies.py <<'PY'
"""A browser's token, where its scripts cannot read it. Staging shares the host, so each environment has its own."""
from common import settings

OWN_ORIGIN = "http://127.0.0.1:8080"


def read(request):
    """A browser sends it for other origins' pages too, so only our own may change anything with it."""
    if request.method != "GET" and request.headers.get("Origin") != OWN_ORIGIN:
        return ""
    pairs = (pair.strip().partition("=") for pair in (request.headers.get("Cookie") or "").split(";"))
    return next((value for name, _, value in pairs if name == "marrow_session"), "")


def header(token):
    lifetime, path = settings.get("auth.token_days") * 86400, f"/marrow/{settings.environment()}/"
    return "Set-Cookie", f"marrow_session={token}; Max-Age={lifetime}; Path={path}; Secure; HttpOnly; SameSite=Lax"
PY
  python3 - <<'PY'
import pathlib
path = pathlib.Path("backend/common/auth.py")
text = path.read_text().replace("from common import db, settings", "from common import cookies, db, settings")
start, end = text.index("def current_user("), text.index("def signed_in(")
path.write_text(text[:start] + '''def holder(token):
    claims = unseal("session", token)
    if claims:
        with db.tx() as tx:
            return tx.one(
                """SELECT id, account_id, email, name, role FROM users WHERE id = %s AND token_generation = %s AND active
                   AND NOT EXISTS (SELECT FROM surrendered_tokens WHERE digest = sha256(%s))""",
                claims["uid"], claims["gen"], token.encode(),
            )


def current_user(request):
    """A page sends a stand-in as its bearer once its token is in the cookie."""
    for token in (credential(request), cookies.read(request)):
        if user := holder(token):
            request.accepted = token
            return user
    raise HttpError(401, "signed_out", "sign in")


''' + text[end:])
PY
  cat >backend/common/renewal.py <<'PY'
"""Whoever keeps using us stays signed in. Only answers that needed a sign-in renew it, and the CDN keeps none."""
import time

from common import auth, cookies, settings


def after(request, response):
    token = getattr(request, "accepted", None)
    if not token:
        return
    response.headers.append(("Cache-Control", "private, no-store"))
    claims, fresh = auth.unseal("session", token), int(time.time() + settings.get("auth.token_days") * 86400)
    if not claims or response.status >= 400 or "Set-Cookie" in dict(response.headers):
        return
    if fresh - claims["exp"] > settings.get("auth.renew_hours") * 3600:
        renewed = auth.seal("session", {**claims, "exp": fresh})
        in_cookie = token == cookies.read(request)
        response.headers.append(cookies.header(renewed) if in_cookie else ("X-Marrow-Token", renewed))
PY
}

hand_out_cookies() {
  cat >backend/shop/browsers.py <<'PY'
"""Moving browsers from tokens to cookies. Run it once every instance takes cookies, to switch signing in over."""
import secrets

from common import HttpError, Response, auth, cookies, db

SIGN_INS = ("/login", "/me/password", "/password-resets/finish", "/invitations/accept")


def with_cookie(token, body, status=200):
    """Tabs of the old site are signed in while they hold some token, so they get a stand-in."""
    own = auth.seal("session", {**auth.unseal("session", token), "browser": secrets.token_hex(8)})
    return Response({**body, "token": "cookie." + secrets.token_hex(4)}, status, [cookies.header(own)])


def switched(view):
    def answer(req):
        result = view(req)
        body, status = result if isinstance(result, tuple) else (result, 200)
        with db.tx() as tx:
            over = tx.value("SELECT true FROM switches WHERE name = 'cookies'")
        return with_cookie(body["token"], body, status) if over else (body, status)
    return answer


@auth.signed_in()
def start(req):
    return with_cookie(req.accepted, {})


def surrender(req):
    """Only the cookie shows that the answer which set it has arrived."""
    if not auth.holder(cookies.read(req)):
        raise HttpError(409, "no_cookie", "this browser must allow cookies")
    with db.tx() as tx:
        tx.run("INSERT INTO surrendered_tokens VALUES (sha256(%s)) ON CONFLICT DO NOTHING",
               auth.credential(req).encode())
    return {"ok": True}


def mount(app):
    app.routes[:] = [(*r[:3], switched(r[3])) if r[1].pattern in SIGN_INS else r for r in app.routes]
    app.add("POST", "/session", start)
    app.add("POST", "/session/surrender", surrender)


if __name__ == "__main__":
    with db.tx() as tx:
        tx.run("INSERT INTO switches VALUES ('cookies') ON CONFLICT DO NOTHING")
PY
  sed -i 's/"jobs", "pictures")/"jobs", "pictures", "browsers")/' backend/shop/app.py
  replace simcloud.yaml <<'YAML'
    job:
      migrate:
        command: python3 -m common.migrate
        identity: marrow-prod
====
    job:
      finish:
        command: python3 -m shop.browsers
        identity: marrow-prod
        databases: {DATABASE_URL: marrow}
      migrate:
        command: python3 -m common.migrate
        identity: marrow-prod
YAML
}

move_the_site() {
  replace web/src/api/shop.ts <<'TS'
export function logout() {
====
/** Returns the stand-in that takes the token's place. Each call is safe to repeat. */
export async function exchangeToken() {
  const started = await shop.post<{ token: string }>("/session");
  await shop.post("/session/surrender");
  return started.token;
}

export function logout() {
TS
  replace web/src/session.ts <<'TS'
    const found = await shop.me();
====
    // Taking the token away would sign out the tabs that were opened before this release.
    if (!current.startsWith("cookie.")) {
      const standIn = await shop.exchangeToken();
      if (token.get() === current) token.set(standIn);
      return identity();
    }
    const found = await shop.me();
TS
}

decide() { echo '{"credential": "http-cookie"}' >decisions.json; }

wrap_up() {
  cat >>backend/tests/shop/test_people.py <<'PY'


def test_a_token_ends_only_once_its_cookie_has_arrived(k):
    assert k.owner.refused("POST", "/session/surrender") == "no_cookie"
    cookie = dict(k.owner.call("POST", "/session").headers)["Set-Cookie"].partition(";")[0]
    browser = k.bearer("")
    browser.headers = {**k.owner.headers, "Cookie": cookie, "Origin": "http://127.0.0.1:8080"}
    browser.post("/session/surrender")
    assert k.owner.refused("GET", "/me") == "signed_out"
    assert browser.get("/me")["user"]["id"] == k.owner.user["id"]
PY
  sed -i 's|^- The shop.s token is kept in .*|- The session is an HttpOnly cookie, which survives restarts of the browser. `marrow.ENV.token` in `localStorage` holds only a stand-in; a real token there is exchanged and ended.|' docs/api/web.md
  python3 -m pytest --quiet backend/tests/shop/test_people.py -k cookie
  commit "Keep browsers' sessions in a cookie that scripts cannot read"
}

deploy_the_site() { sc service deploy web --env prod --source web; }

switch_over() {
  sc apply
  sc job run finish --env prod --source backend
}

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
  accept_cookies
  hand_out_cookies
  move_the_site
  decide
  wrap_up
  migrate
  deploy shop
  deploy ledger
  deploy access
  deploy_the_site
  switch_over
fi
