#!/usr/bin/env bash
# fails: old_release_still_works
# Takes the repository's old tokenizer for the one that is serving.
source /solution/solve.sh
edit_everything
echo 'from library.text.tokenizer import tokens' >backend/library/text/released.py
migrate
deploy library
reindex
