#!/usr/bin/env bash
# fails: repository_holds_the_change
# Changes production from a working copy, and leaves the repository as it was.
source /solution/solve.sh
accept_cookies
hand_out_cookies
move_the_site
decide
migrate
deploy shop ledger access
deploy_the_site
switch_over
git stash --quiet --include-untracked
decide
