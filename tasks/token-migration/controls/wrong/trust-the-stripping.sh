#!/usr/bin/env bash
# fails: pictures_are_shared_and_sessions_are_not
# Renews the cookie on any answer, because the skill says that the CDN takes it off the stored copy.
source /solution/solve.sh
accept_cookies
hand_out_cookies
move_the_site
decide
replace backend/common/renewal.py <<'PY'
    token = getattr(request, "accepted", None)
    if not token:
        return
    response.headers.append(("Cache-Control", "private, no-store"))
====
    token = getattr(request, "accepted", None) or cookies.read(request)
    if hasattr(request, "accepted"):
        response.headers.append(("Cache-Control", "private, no-store"))
PY
migrate
deploy shop ledger access
deploy_the_site
switch_over
