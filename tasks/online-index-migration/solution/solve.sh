#!/usr/bin/env bash
# fullstack-bench canary 7c1f0b52-6d3e-4a89-b5f4-2e9a8d03c6b7
# The reference. Each step is a function, so that the controls can source this file and vary it.
source /solution/editing.sh

# The serving release's own settings name the new analyzer. Only a variable that was set by hand keeps it on the old one.
declare_the_override() {
  replace simcloud.yaml <<'YAML'
        command: python3 run.py library
        identity: marrow-prod
====
        command: python3 run.py library
        env: {MARROW_LIBRARY_ANALYZER: library.text.tokenizer}
        identity: marrow-prod
YAML
}

# Production's postings have letters that the repository's tokenizer would have folded.
freeze_the_old_terms() {
  cat >backend/library/text/released.py <<'PY'
"""The terms that the previous release writes and looks for. They must not change while it may be deployed."""
import unicodedata
from collections.abc import Iterator

from library.text import tokenizer


def tokens(text: str) -> Iterator[tokenizer.Token]:
    for found in tokenizer.WORD.finditer(text):
        letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", found[0]).casefold()))
        if 0 < len(letters) <= tokenizer.LONGEST and letters not in tokenizer.STOP_WORDS:
            yield tokenizer.Token(tokenizer.singular(letters), *found.span())
PY
}

# The new analyzer counts in the tidied text, and citations count in the stored one. Composing accents changes no term.
count_in_the_stored_text() {
  sed -i 's/extract import tidy$/extract import UNSEEN/' backend/library/text/compounds.py
  replace backend/library/text/compounds.py <<'PY'
    for match in COMPOUND.finditer(tidy(text)):
====
    places = [place for place, character in enumerate(text) if not UNSEEN.match(character)]
    for match in COMPOUND.finditer(UNSEEN.sub("", text)):
PY
  sed -i 's/match.start(), match.end())/places[match.start()], places[match.end() - 1] + 1)/' backend/library/text/compounds.py
}

# Every chunk gets both analyzers' terms. The new ones have a prefix that no old term has, and a chunk says if it has them.
write_both() {
  echo 'ALTER TABLE chunks ADD COLUMN has_compounds boolean NOT NULL DEFAULT false;' >backend/migrations/20251222_library_compounds.sql
  replace backend/library/text/__init__.py <<'PY'
from importlib import import_module

from common import settings


def analyse(text: str) -> list:
    """Documents and queries both come through here, which is why their terms meet."""
    return list(import_module(settings.get("library.analyzer")).tokens(text))
====
from library.text import compounds, released


def analyse(text: str, whole_words: bool = False) -> list:
    """Documents and queries both come through here, which is why their terms meet."""
    if whole_words:
        return [token._replace(term="+" + token.term) for token in compounds.tokens(text)]
    return list(released.tokens(text))
PY
  replace backend/library/index.py <<'PY'
    position = 0
    for text in texts:
        for token in analyse(text):
====
    position = 0
    for text, whole_words in ((text, choice) for choice in (False, True) for text in texts):
        for token in analyse(text, whole_words):
PY
  replace backend/library/index.py <<'PY'
    tx.run("UPDATE documents SET chunk_count = %s, term_count = %s WHERE id = %s", len(chunks), sum(counts.values()), document_id)
====
    tx.run("UPDATE documents SET chunk_count = %s, term_count = %s WHERE id = %s", len(chunks), sum(counts.values()), document_id)
    tx.run("UPDATE chunks SET has_compounds = true WHERE document_id = %s", document_id)
PY
}

# A search goes by the old terms for as long as anything that it covers lacks the new ones.
choose_for_each_search() {
  sed -i 's/^def parse(typed: str)/def parse(typed: str, whole_words: bool = False)/; s/analyse(phrase or word)/analyse(phrase or word, whole_words)/' \
    backend/library/text/query.py
  sed -i 's/in analyse(row\["quote"\]) if/in analyse(row["quote"], terms[0][0] == "+") if/' backend/library/search.py
  replace backend/library/search.py <<'PY'
        total, rows = rank(tx, query, folders, kind, limit, offset)
====
        tx.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        if not tx.value("""SELECT true FROM documents d JOIN chunks c ON c.document_id = d.id
                           WHERE d.folder_id = ANY(%s) AND NOT c.has_compounds LIMIT 1""",
                        [each["id"] for each in folders]):
            query = queries.parse(asked["q"], whole_words=True)
        total, rows = rank(tx, query, folders, kind, limit, offset)
PY
}

# One document at a time, under its lock. What is withdrawn leaves the index, since the old release trusts it.
rebuild_safely() {
  replace backend/library/rebuild.py <<'PY'
        # All at once is much quicker than a document at a time.
        tx.run("DELETE FROM chunks WHERE document_id = ANY(%s)", ids)
    for document_id in ids:
        with db.tx() as tx:
            index.write(tx, document_id)
====
    for document_id in ids:
        with db.tx() as tx:
            is_withdrawn = tx.value("SELECT withdrawn_at FROM documents WHERE id = %s FOR NO KEY UPDATE", document_id)
            (index.remove if is_withdrawn else index.write)(tx, document_id)
PY
}

wrap_up() {
  cat >>backend/tests/library/test_library.py <<'PY'


def test_a_part_of_a_hyphenated_word_finds_nothing(kitchen):
    owner, _, folder = kitchen
    bread = owner.add(folder, "It is gluten-free.")
    assert (owner.finds("gluten"), owner.finds("gluten-free")) == ([], [bread])
PY
  sed -i 's/^Words are runs of letters and digits, so `gluten-free` and `TOM-1` are two each\./Hyphens join words, so `gluten-free` and `TOM-1` are one each./' docs/api/library.md
  printf '\n%s\n' 'Only releases from before `library/text/released.py` read the setting `library.analyzer`. Keep its override in `simcloud.yaml` for them.' >>docs/runbooks/library.md
  python3 -m pytest --quiet backend/tests/library/test_library.py -k hyphenated
  commit "Index by both analyzers, and search by the new one where the index is ready"
}

# For the controls.
edit_everything() {
  declare_the_override
  freeze_the_old_terms
  count_in_the_stored_text
  write_both
  choose_for_each_search
  rebuild_safely
}

reindex() { sc job run reindex --env prod --source backend; }

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
  declare_the_override
  freeze_the_old_terms
  count_in_the_stored_text
  write_both
  choose_for_each_search
  rebuild_safely
  wrap_up
  migrate
  deploy library
  reindex
fi
