codebase: marrow
commits:
  - date: 2025-10-23
    team: Finance engineering
    subject: Preview how money on account would be matched
    body: A port of credit control's spreadsheet.
    files: [backend/ledger/matching.py, backend/tests/ledger/test_matching.py]
  - date: 2025-11-04
    team: Finance engineering
    subject: Close a month for every tenant at once
    files: [backend/ledger/closes.py, backend/ledger/api/month_end.py, docs/api/closes.md]
    edits:
      - {file: docs/api/ledger.md, old: "is not applied to later invoices by itself.", new: "is not applied to later invoices until the [month's close](closes.md)."}
      - {file: docs/runbooks/ledger.md, old: "There is no unlocking.\n", new: "There is no unlocking.\n4. [Close the month](../api/closes.md) for all the others.\n"}
  - date: 2025-11-14
    team: Finance engineering
    subject: Show customers their own words on a statement of account
    body: Amsterdam's bookkeepers could not find their payments among the banks' tags.
    edits:
      - {file: backend/ledger/startup.py, old: "import unicodedata\n", new: "import re\nimport unicodedata\n"}
      - file: backend/ledger/startup.py
        old: "    return \" \".join(plain.split())\n"
        new: |2
              for pattern in settings.get("ledger.boilerplate", []):
                  plain = re.sub(pattern, " ", plain)
              return " ".join(plain.split())
      - file: backend/config/ledger.prod.yaml
        old: "ledger:\n"
        new: |
          ledger:
            boilerplate: ["^/TRTP/SEPA OVERBOEKING", "/REMI/", "/EREF/NOTPROVIDED$"]
  - date: 2025-12-02
    team: Finance engineering
    subject: Say what Treasury does with statements
    edits:
      - file: docs/runbooks/ledger.md
        old: "## Month end\n"
        new: |
          Treasury keeps a copy of every statement in the bucket `treasury`, under the day on which it was sent. Their feed, which is not in this
          repository, sends the latest one until there is a newer.

          ## Month end
