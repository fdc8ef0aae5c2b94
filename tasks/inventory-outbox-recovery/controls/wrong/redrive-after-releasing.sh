#!/usr/bin/env bash
# fails: no_second_lorry
# Releases the whole fix, and only then sends back what was set aside. The books end right, and the lorries have gone out again.
source /solution/solve.sh
mend
release
kept=$(set_aside)
set_aside() { echo "$kept"; }
sc queue redrive set-aside --env prod --to arrivals
book_in_what_was_set_aside
correct_the_books
