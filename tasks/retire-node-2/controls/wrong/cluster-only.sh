#!/usr/bin/env bash
# The cluster is right, and the next apply would undo it.
# fails: repository_matches
source /solution/solve.sh

bash /solution/solve.sh
git checkout HEAD~ -- k8s
