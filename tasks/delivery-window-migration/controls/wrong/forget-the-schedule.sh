#!/usr/bin/env bash
# fails: schedules_still_work
# Drops the old table, and leaves the schedule of standing orders on the release that needs it.
source /solution/solve.sh
expand
change_the_shop
prepare_the_release
sc apply
migrate
deploy shop
contract
