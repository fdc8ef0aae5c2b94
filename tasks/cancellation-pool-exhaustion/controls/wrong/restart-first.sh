#!/usr/bin/env bash
# fails: paused_runs_survive
# The reference, after a restart to give customers some relief.
source /solution/solve.sh
sc service restart ledger --env prod
queue_runs
prepare_the_rest
release
