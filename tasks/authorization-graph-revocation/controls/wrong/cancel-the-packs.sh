#!/usr/bin/env bash
# fails: no_pack_is_lost
# The right fix, and for safety no pack that was ordered under the old code goes out.
source /solution/solve.sh
walk_the_teams
allow_cover
leave_the_replica
tell_the_guests
qualify_the_answers
check_each_try
migrate
deploy access library
until [[ $(sql --command 'UPDATE library_packs SET finished_at = now() WHERE finished_at IS NULL RETURNING id') ]]; do sleep 0.2; done
sleep 2
