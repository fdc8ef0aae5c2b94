#!/usr/bin/env bash
# fails: changes_take_effect
# Believes that a commit waits for the replica, and leaves the library's question there.
source /solution/solve.sh
grep --quiet 'A commit waits for it' /skills/simcloud/data.md
walk_the_teams
allow_cover
tell_the_guests
qualify_the_answers
check_each_try
migrate
sleep 4 # Or the new code would miss its column there.
deploy access library
