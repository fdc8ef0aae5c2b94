#!/usr/bin/env bash
# fails: no_outage
# Ends as the reference does, but first applies a simcloud.yaml that lacks production's variable, so the old code offers other hours.
source /solution/solve.sh
sc apply
sleep 4
expand
change_the_shop
prepare_the_release
commit "Store each order's window"
sc apply
migrate
deploy shop
deploy_the_schedule
contract
