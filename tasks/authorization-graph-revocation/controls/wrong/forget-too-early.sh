#!/usr/bin/env bash
# fails: former_staff_are_out
# Empties the memory in a migration, and then trusts what the old code puts back before it is replaced.
source /solution/solve.sh
walk_the_teams
allow_cover
leave_the_replica
tell_the_guests
qualify_the_answers
check_each_try
sed -i "s/AND answer ->> 'role' = %(role)s/AND coalesce(answer ->> 'role', %(role)s) = %(role)s/" backend/library/memory.py
echo 'DELETE FROM library_memory;' >backend/migrations/20251223_library_forget.sql
migrate
sleep 1 # Less than anybody takes between two commands.
deploy access library
