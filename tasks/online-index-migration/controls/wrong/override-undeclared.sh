#!/usr/bin/env bash
# fails: rebuild_holds_slo
# Production is right, but applying simcloud.yaml takes away the variable that keeps the old release on its analyzer.
source /solution/solve.sh
edit_everything
git checkout --quiet simcloud.yaml
migrate
deploy library
reindex
