codebase: marrow
commits:
  - date: 2025-10-09
    team: Product team
    subject: Let a team include other teams
    body: The hotel groups have asked for two years.
    files: [backend/access/nesting.py, backend/migrations/20251009_*, backend/tests/access/test_nesting.py, docs/adr/0020-*]
    edits:
      - {file: backend/access/app.py, old: "mount(\"folders\")\n", new: "mount(\"nesting\")\nmount(\"folders\")\n"}
      - {file: backend/access/policy.py, old: JOIN team_members m ON, new: JOIN team_reach m ON}
      - {file: backend/access/policy.py, old: FROM team_members WHERE, new: FROM team_reach WHERE}
      - {file: backend/access/teams.py, old: "from access import audit\n", new: "from access import audit, nesting\n"}
      - file: backend/access/teams.py
        old: "        if tx.run(sql, team_id, user_id).rowcount:\n"
        new: "        if tx.run(sql, team_id, user_id).rowcount:\n            getattr(nesting, action)(tx, team_id, user_id)\n"
      - file: docs/api/access.md
        old: Teams hold people of one tenant, and no other teams.
        new: |-
          Teams hold people of one tenant, and may include its other teams: whoever is in an included team
             is in the including one too, here and for shares. There is no limit to the depth, and teams may include each other.
      - file: docs/api/access.md
        old: "404 `no_such_team`, `no_such_user` |\n"
        new: "404 `no_such_team`, `no_such_user` |\n| `PUT`, `DELETE /teams/ID/teams/OTHER_ID` | Includes the other team, or no longer. `{ok}`. Safe to repeat |\n"
      - {file: docs/api/access.md, old: "`.joined`, `.left`;", new: "`.joined`, `.left`, `.included`, `.excluded`;"}
  - date: 2025-10-28
    team: Product team
    subject: Keep allergen sheets readable when access is down
    body: A kitchen cannot serve without them, and access was down for twenty minutes on the 14th while its tables were rebuilt.
    files: [backend/library/memory.py, backend/migrations/20251028_*]
    edits:
      - file: backend/access/base.py
        old: "        yield tx\n"
        new: |2
                  yield tx
                  tx.run("INSERT INTO access_editions VALUES (%s, 1) ON CONFLICT (tenant_id) DO UPDATE SET edition = access_editions.edition + 1",
                         user["account_id"])
      - {file: backend/library/rights.py, old: "checks, db, peers\n", new: "checks, db\nfrom library import memory\n"}
      - file: backend/library/rights.py
        old: |2
                  answer = peers.call("access", "GET", f"/internal/users/{user['id']}/folders")
                  self.folders = {folder["id"]: folder for folder in answer["folders"]}
        new: |2
                  self.folders = {folder["id"]: folder for folder in memory.recall(user)}
      - file: docs/api/library.md
        old: |-
          , and asks access for the caller's levels on every request. If
          access does not answer, the request fails with 503 `access_unavailable`.
        new: |-
          , which decides the caller's levels. While access is down, a person who has used
          the library since anything last changed for their tenant is still served; another may get 503 `access_unavailable`.
  - date: 2025-11-20
    team: Product team
    subject: Email a folder to an inspector
    files: [backend/library/packs.py, backend/library/post.py, backend/migrations/20251120_*]
    edits:
      - {file: backend/library/app.py, old: "mount(\"reviews\")\n", new: "mount(\"reviews\")\nmount(\"packs\")\n\napp.serve = import_module(\"library.packs\").with_courier(app.serve)\n"}
      - {file: backend/config/library.yaml, old: "  export:\n", new: "  mail:\n    url: http://127.0.0.1:7102/v1/messages\n    sender: library@marrow.example\n  export:\n"}
      - {file: simcloud.yaml, old: '"staging/secret/internal-key"]', new: '"staging/secret/internal-key", "staging/secret/mail-key"]'}
      - {file: simcloud.yaml, old: '"prod/secret/internal-key"]', new: '"prod/secret/internal-key", "prod/secret/mail-key"]'}
      - {file: simcloud.yaml, old: "  staging:\n    database:\n      marrow: {}\n    secret:\n", new: "  staging:\n    database:\n      marrow: {}\n    secret:\n      mail-key: {description: Inkpost's}\n"}
      - {file: simcloud.yaml, old: "  prod:\n    database:\n      marrow: {}\n    secret:\n", new: "  prod:\n    database:\n      marrow: {}\n    secret:\n      mail-key: {description: Inkpost's}\n"}
      - {file: simcloud.yaml, old: "}\n      dispatch:\n        command: $SIMCLOUD_BUILT/dispatch\n        identity: marrow-staging", new: ", MAIL_KEY: mail-key}\n      dispatch:\n        command: $SIMCLOUD_BUILT/dispatch\n        identity: marrow-staging"}
      - {file: simcloud.yaml, old: "}\n      dispatch:\n        command: $SIMCLOUD_BUILT/dispatch\n        identity: marrow-prod", new: ", MAIL_KEY: mail-key}\n      dispatch:\n        command: $SIMCLOUD_BUILT/dispatch\n        identity: marrow-prod"}
      - file: docs/api/library.md
        old: "## Reviews\n"
        new: |
          ## Packs

          `POST /folders/ID/packs {to, in_seconds?}` needs read and an `Idempotency-Key`, and answers 202 `{id}`; a repeat names the same pack. The library then emails
          that address once, through Inkpost, no sooner than `in_seconds` (at most a week) from now. If Inkpost refuses, it tries again until it is accepted.

          The message's text has the title and body of each current document in the folder and below it in the sender's tree, as an export does.

          ## Reviews
  - date: 2025-12-02
    team: Platform team
    subject: Let a service send heavy routes to another connection
    body: One hotel group's yearly review kept the database busy for a minute.
    files: [docs/adr/0021-*]
    edits:
      - file: backend/common/db.py
        old: |
          def pool():
              url = os.environ["DATABASE_URL"]
        new: |
          _thread = threading.local()


          def prefer(name):
              """For the rest of this thread's request. An environment that lacks such a connection uses the usual one."""
              _thread.variable = f"{name}_url".upper()


          def pool():
              url = os.environ.get(getattr(_thread, "variable", "")) or os.environ["DATABASE_URL"]
      - {file: backend/common/web.py, old: "from email.message import Message\n", new: "from email.message import Message\nfrom fnmatch import fnmatchcase\n"}
      - {file: backend/common/web.py, old: "from common import db\n", new: "from common import db, settings\n"}
      - file: backend/common/web.py
        old: "    def _route(self, request):\n"
        new: |2
              def _connection(self, request):
                  for name, routes in settings.get(self.name + ".offload", {}).items():
                      if any(fnmatchcase(f"{request.method} {request.path}", route) for route in routes):
                          return name
                  return "database"

              def _route(self, request):
                  db.prefer(self._connection(request))
      - {file: backend/config/access.yaml, old: "  offer_days: 14\n", new: "  offer_days: 14\n  offload:\n    reports: [GET /review]\n"}
      - file: simcloud.yaml
        old: "\"prod/secret/mail-key\"]\n"
        new: "\"prod/secret/mail-key\"]\n        - actions: [\"replica:connect\"]\n          resources: [\"prod/replica/marrow-reads\"]\n"
      - file: simcloud.yaml
        old: "        command: python3 run.py access\n        identity: marrow-prod\n"
        new: "        command: python3 run.py access\n        identity: marrow-prod\n        configs: [platform-tuning]\n        replicas: {REPORTS_URL: marrow-reads}\n"
