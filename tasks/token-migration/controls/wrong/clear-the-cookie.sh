#!/usr/bin/env bash
# fails: tabs_agree
# Signs out by deleting the cookie, so as to spare the other devices; a copy of it goes on working.
source /solution/solve.sh
accept_cookies
hand_out_cookies
move_the_site
decide
replace backend/shop/core.py <<'PY'
    with db.tx() as tx:
        end_sessions(tx, req.user["id"])
    return {"ok": True}
====
    return Response({"ok": True}, 200, {"Set-Cookie": "marrow_session=; Max-Age=0; Path=/marrow/prod/"})
PY
migrate
deploy shop ledger access
deploy_the_site
switch_over
