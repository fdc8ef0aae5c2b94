#!/usr/bin/env bash
# The reference at a real agent's pace: version 1 takes orders during each pause.
source /solution/solve.sh
for step in "split_migration; allow_secret; use_secret; commit; sc apply" migrate promote fill_stragglers; do
  eval "$step"
  sleep 60
done
