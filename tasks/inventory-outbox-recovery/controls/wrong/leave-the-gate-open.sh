#!/usr/bin/env bash
# fails: stock_is_conserved
# Mends the service arrivals, and misses that stock books arrivals too.
source /solution/solve.sh
close_the_gate() { :; }
mend
book_in_what_was_set_aside
release
correct_the_books
