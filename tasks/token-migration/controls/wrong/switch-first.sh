#!/usr/bin/env bash
# fails: no_outage
# Ends as the reference does, but hands out cookies while the ledger and access still take only tokens.
source /solution/solve.sh
accept_cookies
hand_out_cookies
move_the_site
decide
commit "Keep sessions in a cookie"
migrate
deploy shop
switch_over
deploy_the_site
sleep 2
deploy ledger access
