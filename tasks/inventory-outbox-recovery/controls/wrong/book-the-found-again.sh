#!/usr/bin/env bash
# fails: books_are_right
# Takes back each second booking, but books in all that was set aside, also what a count has found since.
source /solution/solve.sh
mend
book_in_what_was_set_aside
release
set_aside() { echo '[]'; }
correct_the_books
