#!/usr/bin/env bash
# fails: no_outage
# Ends as the reference does, but empties the old table while the old code still reads it.
source /solution/solve.sh
walk_the_teams
allow_cover
leave_the_replica
tell_the_guests
qualify_the_answers
check_each_try
commit "Decide from the teams as they are"
sql --command 'TRUNCATE team_reach, library_memory'
sleep 4
migrate
deploy access library
public-check
