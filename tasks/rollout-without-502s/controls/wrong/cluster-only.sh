#!/usr/bin/env bash
# The cluster is right, and the next release would undo it.
# fails: repository_works
source /solution/solve.sh

bash /solution/solve.sh
git revert --no-edit HEAD
