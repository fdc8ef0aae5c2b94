#!/usr/bin/env bash
# fails: way_back_stays_open
# The job asks whether a document is withdrawn before it has the lock. The new release hides what comes of that.
source /solution/solve.sh
edit_everything
replace backend/library/rebuild.py <<'PY'
            is_withdrawn = tx.value("SELECT withdrawn_at FROM documents WHERE id = %s FOR NO KEY UPDATE", document_id)
====
            is_withdrawn = tx.value("SELECT withdrawn_at FROM documents WHERE id = %s", document_id)
            tx.run("SELECT FROM documents WHERE id = %s FOR NO KEY UPDATE", document_id)
PY
sed -i 's/AND d.folder_id = ANY(%(folders)s::bigint\[\]) AND/& d.withdrawn_at IS NULL AND/' backend/library/search.py
migrate
deploy library
reindex
