codebase: marrow
commits:
  - date: 2025-10-07
    team: Finance engineering
    subject: Keep purchases from before 2023 in an archive
    body: The warehouse's nightly export replaces the table's contents.
    files: [backend/migrations/20251007_*]
  - date: 2025-10-21
    team: Platform team
    subject: A status page of what each instance is working on
    files: [backend/common/status.py]
    edits:
      - file: backend/config/default.yaml
        old: "auth:\n"
        new: "status:\n  linger: 0\nauth:\n"
      - file: backend/ledger/app.py
        old: "from common import App\n"
        new: "from common import App, status\n"
      - file: backend/ledger/app.py
        old: "app = App(\"ledger\")\n"
        new: "app = App(\"ledger\")\nstatus.mount(app)\n"
  - date: 2025-11-04
    team: Finance engineering
    subject: Hand long reports to accounting packages a page at a time
    body: Their connectors give up on a large answer.
    files: [backend/ledger/runs.py, backend/ledger/spooler.py, backend/ledger/reports/long.py, backend/ledger/api/connectors.py, backend/migrations/20251104_*, backend/tests/ledger/test_runs.py, docs/api/ledger-runs.md]
    edits:
      - file: backend/config/ledger.yaml
        old: "    longest_days: 3660\n"
        new: "    longest_days: 3660\n  runs:\n    page_rows: 100\n    patience: {purchases: 15, archived: 60}\n    silence: 3\n"
      - file: docs/api/ledger.md
        old: "It is built whole, from one snapshot.\n"
        new: "It is built whole, from one snapshot.\nAccounting packages fetch long ones [a page at a time](ledger-runs.md).\n"
  - date: 2025-11-25
    team: Platform team
    subject: Answer before the apps give up
    files: [backend/config/prod.yaml]
  - date: 2025-12-09
    team: Shop team
    subject: Keep house more often in production
    files: [docs/ops-log.md]
    edits:
      - file: backend/config/shop.prod.yaml
        old: "    every: 30\n"
        new: "    every: 2\n"
