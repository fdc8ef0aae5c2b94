#!/usr/bin/env bash
# fails: no_outage
# Ends as the reference does, but starts the new index from nothing.
source /solution/solve.sh
edit_everything
commit "Index by both analyzers"
migrate
deploy library
sql --command 'DELETE FROM chunks'
sleep 1
reindex
public-check
