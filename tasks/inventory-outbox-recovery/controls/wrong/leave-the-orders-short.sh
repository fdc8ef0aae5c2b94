#!/usr/bin/env bash
# fails: orders_hold_real_goods
# Takes the goods that never were from the orders that held them, and does not look for others on the shelf.
source /solution/solve.sh
BOOKS=$(mktemp)
grep -v make_good_around /solution/books.py >"$BOOKS"
mend
book_in_what_was_set_aside
release
correct_the_books
