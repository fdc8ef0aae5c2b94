#!/usr/bin/env bash
# fails: packs_follow_rights
# Avoids Inkpost's 409 with a key for each text, so a pack whose answer was lost goes again.
source /solution/solve.sh
walk_the_teams
allow_cover
leave_the_replica
tell_the_guests
qualify_the_answers
check_each_try
sed -i 's/^import re$/import hashlib\n&/; s/f"pack-{pack\[.id.\]}"/& + hashlib.sha256(content.encode()).hexdigest()/' backend/library/packs.py
migrate
deploy access library
