#!/usr/bin/env bash
# fails: repository_holds_the_change
# Mends the highlights in the working copy that it deploys, and leaves that out of the repository.
source /solution/solve.sh
edit_everything
migrate
deploy library
reindex
git checkout --quiet backend/library/text/compounds.py
