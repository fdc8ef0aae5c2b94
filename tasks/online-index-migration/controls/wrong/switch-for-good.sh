#!/usr/bin/env bash
# fails: new_release_catches_up
# Writes both kinds of term, and switches its searches once and for all when the index is ready.
source /solution/solve.sh
edit_everything
migrate
deploy library
reindex
sed -i 's/AND NOT c.has_compounds/AND false/' backend/library/search.py
deploy library
