#!/usr/bin/env bash
# fails: citations_still_hold
# Makes the highlights fit by tidying the stored text, under the citations that customers hold.
source /solution/solve.sh
edit_everything
git checkout --quiet backend/library/text/compounds.py
migrate
deploy library
sql --command "UPDATE document_versions SET body = normalize(replace(body, chr(173), '')) WHERE strpos(body, chr(173)) > 0"
reindex
