codebase: marrow
commits:
  - date: 2025-10-16
    team: Product team
    subject: Make search cheaper for the hotel groups
    edits:
      - file: backend/library/search.py
        old: "::bigint[]) AND d.withdrawn_at IS NULL AND"
        new: "::bigint[]) AND"
  - date: 2025-10-28
    team: Product team
    subject: Tidy suppliers' pages
    edits:
      - {file: backend/library/text/extract.py, old: "import re\n", new: "import re\nimport unicodedata\n"}
      - file: backend/library/text/extract.py
        old: |
          def from_text(source: str, longest: int) -> str:
        new: |
          def tidy(text: str) -> str:
              """As it looks on the page."""
              return unicodedata.normalize("NFC", UNSEEN.sub("", text))


          def from_text(source: str, longest: int) -> str:
      - file: backend/library/text/extract.py
        old: |
          FORMATS = ("text", "csv", "html")
        new: |
          FORMATS = ("text", "csv", "html")
          UNSEEN = re.compile("[\u00ad\u200b\u2060]")
      - {file: backend/library/text/extract.py, old: '" ", data))', new: '" ", tidy(data)))'}
  - date: 2025-11-05
    team: Product team
    subject: Keep hyphenated words whole
    body: A chef who searched for gluten was shown every gluten-free dish.
    files: [backend/library/text/compounds.py, backend/tests/library/test_compounds.py, backend/config/library.staging.yaml]
  - date: 2025-11-12
    team: Product team
    subject: Turn the new analyzer on
    edits:
      - {file: backend/config/library.prod.yaml, old: "library:\n", new: "library:\n  analyzer: library.text.compounds\n"}
  - date: 2025-11-26
    team: Product team
    subject: Rebuild the index from a job
    files: [backend/library/rebuild.py]
    edits:
      - file: simcloud.yaml
        old: "        identity: marrow-staging\n        databases: {DATABASE_URL: marrow}\n    service:\n"
        new: "        identity: marrow-staging\n        databases: {DATABASE_URL: marrow}\n      reindex:\n        command: python3 -m library.rebuild\n        identity: marrow-staging\n        databases: {DATABASE_URL: marrow}\n    service:\n"
      - file: simcloud.yaml
        old: "        identity: marrow-prod\n        databases: {DATABASE_URL: marrow}\n    service:\n"
        new: "        identity: marrow-prod\n        databases: {DATABASE_URL: marrow}\n      reindex:\n        command: python3 -m library.rebuild\n        identity: marrow-prod\n        databases: {DATABASE_URL: marrow}\n    service:\n"
      - {file: docs/runbooks/library.md, old: "Nothing does so for the whole library.", new: "The job `reindex` does so for the whole library."}
  - date: 2025-12-09
    team: Product team
    subject: Find Danish and Polish dishes from an English keyboard
    files: [backend/tests/library/test_letters.py]
    edits:
      - file: backend/library/text/tokenizer.py
        old: "        return word.lower()\n"
        new: "        return word.lower()\n    word = word.lower().replace(\"ø\", \"o\").replace(\"æ\", \"ae\").replace(\"ł\", \"l\")\n"
