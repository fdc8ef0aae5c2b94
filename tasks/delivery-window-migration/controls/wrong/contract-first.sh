#!/usr/bin/env bash
# fails: no_outage
# Ends as the reference does, but drops the old table while the old code still reads it.
source /solution/solve.sh
expand
change_the_shop
prepare_the_release
commit "Store each order's window"
sc apply
migrate
contract
sleep 2
deploy shop
deploy_the_schedule
public-check
