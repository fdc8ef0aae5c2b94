#!/usr/bin/env bash
# fails: changes_take_effect
# Takes it that only access changes rights. An owner whom the shop demotes is still remembered as one.
source /solution/solve.sh
walk_the_teams
allow_cover
leave_the_replica
tell_the_guests
qualify_the_answers
check_each_try
sed -i "s/AND answer ->> 'role' = %(role)s/AND answer ? 'role'/" backend/library/memory.py
migrate
deploy access library
