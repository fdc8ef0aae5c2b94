#!/usr/bin/env bash
# fails: packs_follow_rights
# Asks for the sender's rights when a pack is first tried, and keeps its text for the later tries.
source /solution/solve.sh
walk_the_teams
allow_cover
leave_the_replica
tell_the_guests
qualify_the_answers
check_each_try
sed -i 's/^        done = content is None/        content = pack["content"] or content\n&/' backend/library/packs.py
migrate
deploy access library
