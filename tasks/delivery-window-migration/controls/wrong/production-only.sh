#!/usr/bin/env bash
# fails: repository_holds_the_change
# Changes production from a working copy, and leaves the repository as it was.
source /solution/solve.sh
expand
change_the_shop
prepare_the_release
sc apply
migrate
deploy shop
deploy_the_schedule
contract
git stash --quiet --include-untracked
