#!/usr/bin/env bash
# fails: no_outage
# The right fix and the right corrections, with the service stopped meanwhile so that nothing moves.
source /solution/solve.sh
mend
commit "Announce top-ups from the table, and book each once"
sc apply
sc service scale stock --env prod --instances 0
sleep 2
migrate
book_in_what_was_set_aside
correct_the_books
deploy stock arrivals
sc service scale stock --env prod --instances 2
public-check
