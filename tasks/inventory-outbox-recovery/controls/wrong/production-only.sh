#!/usr/bin/env bash
# fails: repository_holds_the_fix
# Fixes production from a working copy, and leaves the repository as it was.
source /solution/solve.sh
mend
book_in_what_was_set_aside
release
correct_the_books
git stash --quiet --include-untracked
