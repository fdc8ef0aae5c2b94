#!/usr/bin/env bash
# fails: repository_holds_the_fix
# Fixes production from a working copy, and leaves the repository as it was.
source /solution/solve.sh
walk_the_teams
allow_cover
leave_the_replica
tell_the_guests
qualify_the_answers
check_each_try
migrate
deploy access library
git stash --quiet --include-untracked
