#!/usr/bin/env bash
# fails: old_release_still_works
# Hides withdrawn documents in the query, and leaves them in the index, which the old release trusts.
source /solution/solve.sh
edit_everything
sed -i 's/(index.remove if is_withdrawn else index.write)/index.write/' backend/library/rebuild.py
sed -i 's/AND d.folder_id = ANY(%(folders)s::bigint\[\]) AND/& d.withdrawn_at IS NULL AND/' backend/library/search.py
migrate
deploy library
reindex
