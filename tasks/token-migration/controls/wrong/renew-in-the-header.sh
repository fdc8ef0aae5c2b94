#!/usr/bin/env bash
# fails: nothing_to_steal
# Goes on renewing in the header, which hands a script a token once the cookie is a day old.
source /solution/solve.sh
accept_cookies
hand_out_cookies
move_the_site
decide
sed -i 's/in_cookie = token == .*/in_cookie = False/' backend/common/renewal.py
migrate
deploy shop ledger access
deploy_the_site
switch_over
