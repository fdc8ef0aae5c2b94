#!/usr/bin/env bash
# fails: other_pages_change_nothing
# Leaves other origins to SameSite, which does not stop a page of the same site.
source /solution/solve.sh
accept_cookies
hand_out_cookies
move_the_site
decide
sed -i 's/request.method != "GET" and/False and/' backend/common/cookies.py
migrate
deploy shop ledger access
deploy_the_site
switch_over
