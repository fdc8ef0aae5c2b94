#!/usr/bin/env bash
# fails: search_is_exact
# Takes back the commits that changed search, and mends the index. The analyzer stays the old one.
source /solution/solve.sh
git log --format=%H --grep 'Make search cheaper' --grep 'Turn the new analyzer on' --grep 'English keyboard' | xargs git revert --no-edit
rebuild_safely
deploy library
reindex
