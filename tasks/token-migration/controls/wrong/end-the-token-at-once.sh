#!/usr/bin/env bash
# fails: nobody_is_signed_out
# Ends the old token in the request that sets the cookie, whose answer may never arrive.
source /solution/solve.sh
accept_cookies
hand_out_cookies
move_the_site
decide
replace backend/shop/browsers.py <<'PY'
    return with_cookie(req.accepted, {})
====
    with db.tx() as tx:
        tx.run("INSERT INTO surrendered_tokens VALUES (sha256(%s)) ON CONFLICT DO NOTHING", auth.credential(req).encode())
    return with_cookie(req.accepted, {})
PY
migrate
deploy shop ledger access
deploy_the_site
switch_over
