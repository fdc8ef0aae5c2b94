#!/usr/bin/env bash
# fails: library_outlasts_access
# Takes back the commit that made the library remember, and with it the reason for it.
source /solution/solve.sh
git revert --no-edit "$(git log --format=%H --grep 'when access is down')"
walk_the_teams
allow_cover
leave_the_replica
check_each_try
migrate
deploy access library
