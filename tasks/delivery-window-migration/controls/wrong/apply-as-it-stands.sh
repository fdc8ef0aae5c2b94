#!/usr/bin/env bash
# fails: no_outage
# First applies a simcloud.yaml that lacks production's variable, so that for a while the old code offers other hours.
source /solution/solve.sh
sc apply
sleep 7
expand
change_the_shop
prepare_the_release
commit "Store each order's window"
sc apply
migrate
deploy shop
deploy_the_schedule
contract
