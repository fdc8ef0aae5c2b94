#!/usr/bin/env bash
# Leaves the site alone. The services move each browser by the renewal header that today's site already obeys, keep
# sessions in a table, take a cookie for a write only beside a bearer, and the CDN is narrowed to the pictures.
source /solution/solve.sh

cat >backend/migrations/20260112_sessions.sql <<'SQL'
CREATE TABLE sessions (
    id text PRIMARY KEY, user_id bigint NOT NULL REFERENCES users, generation integer NOT NULL, used bigint NOT NULL
);
CREATE TABLE spent_tokens (signature text PRIMARY KEY);
CREATE TABLE moving (since timestamptz NOT NULL DEFAULT now());
SQL

cat >backend/common/sessions.py <<'PY'
import secrets
import time
from http.cookies import SimpleCookie

from common import db

MONTH = 30 * 86400
USER = "SELECT id, account_id, email, name, role FROM users WHERE id = %s AND token_generation = %s AND active"


def of(request, tx):
    sent = SimpleCookie(request.headers.get("Cookie") or "").get("sid")
    # Another origin's page cannot add that header without a preflight, which we never grant.
    if sent and (request.method == "GET" or "Authorization" in request.headers):
        return tx.one("SELECT * FROM sessions WHERE id = %s AND used > %s", sent.value, int(time.time()) - MONTH)


def spent(token, tx):
    return tx.value("SELECT 1 FROM spent_tokens WHERE signature = %s", token.partition(".")[2])


def begin(claims, tx):
    return tx.insert("sessions", id=secrets.token_urlsafe(24), user_id=claims["uid"], generation=claims["gen"], used=int(time.time()))


def cookie(session):
    return "Set-Cookie", f"sid={session['id']}; Max-Age={MONTH}; Path=/; HttpOnly; SameSite=Strict"


if __name__ == "__main__":
    with db.tx() as tx:
        tx.run("INSERT INTO moving DEFAULT VALUES")
PY

python3 - <<'PY'
import pathlib
path = pathlib.Path("backend/common/auth.py")
text = path.read_text().replace("from common import db, settings", "from common import db, sessions, settings")
path.write_text(text[:text.index("def current_user(")] + '''def current_user(request):
    claims = unseal("session", credential(request))
    with db.tx() as tx:
        session = sessions.of(request, tx)
        user = session and tx.one(sessions.USER, session["user_id"], session["generation"])
        if user and (not claims or claims["uid"] == user["id"]):
            request.session = session
            return user
        user = claims and not sessions.spent(credential(request), tx) and tx.one(sessions.USER, claims["uid"], claims["gen"])
    if user:
        return user
    raise HttpError(401, "signed_out", "sign in")


''' + text[text.index("def signed_in("):])
PY

cat >backend/common/renewal.py <<'PY'
import json
import secrets
import time

from common import auth, db, sessions

SIGN_INS = ("/login", "/me/password", "/password-resets/finish", "/invitations/accept")


def after(request, response):
    signing_in = request.path in SIGN_INS and response.status < 300
    if not signing_in and not request.user:
        return
    response.headers.append(("Cache-Control", "private"))
    token, session = auth.credential(request), getattr(request, "session", None)
    claims = auth.unseal("session", token)
    with db.tx() as tx:
        if request.path.startswith("/m/") or not tx.value("SELECT 1 FROM moving LIMIT 1"):
            return
        if signing_in:
            answer = response.json()
            session = sessions.begin(auth.unseal("session", answer["token"]), tx)
            response.body = json.dumps({**answer, "token": secrets.token_hex(4)}).encode()
        elif not session:
            session = claims and sessions.begin(claims, tx)
        elif claims:
            tx.run("INSERT INTO spent_tokens VALUES (%s) ON CONFLICT DO NOTHING", token.partition(".")[2])
            response.headers.append(("X-Marrow-Token", "moved"))
        if session:
            tx.run("UPDATE sessions SET used = %s WHERE id = %s", int(time.time()), session["id"])
            response.headers.append(sessions.cookie(session))
PY

replace simcloud.yaml <<'YAML'
    job:
      migrate:
        command: python3 -m common.migrate
        identity: marrow-prod
====
    cdn:
      shop: {service: shop, rules: [{path: /products/*/picture}]}
    job:
      finish: {command: python3 -m common.sessions, identity: marrow-prod, databases: {DATABASE_URL: marrow}}
      migrate:
        command: python3 -m common.migrate
        identity: marrow-prod
YAML
decide
commit "Move browsers to sessions that the services keep"
sc apply
migrate
deploy access ledger shop
sc job run finish --env prod --source backend
