#!/usr/bin/env bash
# The new terms have a table of their own. Each search asks both indexes, the old one only for chunks that the new one lacks.
# The old tokenizer and production's settings go back to what is serving, and the new analyzer matches in the stored text.
source /solution/solve.sh
git log --format=%H --grep 'Turn the new analyzer on' --grep 'English keyboard' | xargs git revert --no-edit
sed -i 's/extract import tidy$/extract import UNSEEN, tidy/; s/finditer(tidy(text))/finditer(text)/' backend/library/text/compounds.py
replace backend/library/text/compounds.py <<'PY'
COMPOUND = re.compile(f"{WORD.pattern}(?:{HYPHENS.pattern}{WORD.pattern})*")
====
JOINT = f"(?:{UNSEEN.pattern}*{HYPHENS.pattern}{UNSEEN.pattern}*|{UNSEEN.pattern}+)"
COMPOUND = re.compile(f"{WORD.pattern}(?:{JOINT}{WORD.pattern})*")
LETTERS = str.maketrans({"ø": "o", "æ": "ae", "ł": "l"})
PY
sed -i 's/match.group()))$/tidy(match.group())).lower().translate(LETTERS))/' backend/library/text/compounds.py
declare_the_override
cat >backend/migrations/20251222_library_next.sql <<'SQL'
CREATE TABLE next_postings (LIKE postings INCLUDING ALL, FOREIGN KEY (chunk_id) REFERENCES chunks ON DELETE CASCADE);
SQL
cat >>backend/library/index.py <<'PY'
    from library.text import compounds
    rows = {}
    for chunk in tx.all("SELECT id, start_offset, end_offset FROM chunks WHERE document_id = %s", document_id):
        title = document["title"] if chunk["start_offset"] == chunks[0].start else ""
        for at, token in enumerate(compounds.tokens(f"{title} 0x0 {document['body'][chunk['start_offset']:chunk['end_offset']]}")):
            rows.setdefault((document["tenant_id"], token.term, chunk["id"]), []).append(at)
    execute_values(cursor, "INSERT INTO next_postings VALUES %s", [(*key, places) for key, places in rows.items()])
PY
sed -i 's/^def parse(typed: str)/def parse(typed: str, analyse=analyse)/' backend/library/text/query.py
sed -i 's/^def _result(row: dict, terms: list\[str\])/def _result(row: dict, terms: list[str], analyse)/
  s/limit: int, offset: int) ->/limit: int, offset: int, table: str) ->/; s/^from library.text import analyse,/& compounds,/' backend/library/search.py
replace backend/library/search.py <<'PY'
    rows = tx.all(RANKED.format(conditions=" AND ".join(conditions) or "true"), **params)
====
    sql = RANKED.format(conditions=" AND ".join([*conditions, "{only}"])).replace("FROM postings", "FROM " + table)
    only = "NOT EXISTS (SELECT FROM next_postings n WHERE n.chunk_id = s.chunk_id)" if table == "postings" else "true"
    rows = tx.all(sql.format(only=only), **params)
PY
replace backend/library/search.py <<'PY'
        total, rows = rank(tx, query, folders, kind, limit, offset)
    return {"total": total, "results": [_result(row, query.terms) for row in rows]}
====
        tx.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        total, results = 0, []
        for table, tokens in (("postings", analyse), ("next_postings", compounds.tokens)):
            query = queries.parse(asked["q"], tokens)
            count, rows = rank(tx, query, folders, kind, limit + offset, 0, table)
            total, results = total + count, results + [_result(row, query.terms, tokens) for row in rows]
    return {"total": total, "results": sorted(results, key=lambda r: (-r["score"], r["document_id"]))[offset:offset + limit]}
PY
rebuild_safely
commit "Keep the new analyzer's terms in a second table"
sc apply
migrate
deploy library
reindex
