codebase: marrow
commits:
  - date: 2025-10-13
    team: Warehouse team
    subject: Let a depot order a top-up, and the haulier carry it
    files: [backend/stock/top_ups.py, backend/common/broker.py, backend/config/stock.prod.yaml, backend/migrations/20251013_*, backend/tests/stock/test_top_ups.py]
    edits:
      - {file: backend/stock/app.py, old: "reservations, trunking\n", new: "reservations, top_ups, trunking\n"}
      - {file: backend/stock/app.py, old: "paperwork.mount(app)\n", new: "paperwork.mount(app)\ntop_ups.mount(app)\n"}
      - {file: backend/common/web.py, old: "import json\nimport os\nimport re\n", new: "import importlib\nimport json\nimport os\nimport re\nimport threading\n"}
      - {file: backend/common/web.py, old: "from common import db\n", new: "from common import db, settings\n"}
      - file: backend/common/web.py
        old: "        app = self\n"
        new: |2
                  app = self
                  for target in settings.get(self.name + ".alongside", []):
                      module, name = target.split(".")
                      threading.Thread(target=getattr(importlib.import_module(f"{self.name}.{module}"), name), daemon=True).start()
      - file: backend/stock/trunking.py
        old: "import datetime\n\nfrom common import HttpError, checks\n"
        new: "import datetime\nimport json\nimport time\n\nfrom common import HttpError, broker, checks, db, settings\nfrom common.utils import log\n"
      - file: backend/stock/trunking.py
        old: "def inbound(tx, depot_id):\n"
        new: |
          def _unload(tx, paper, number):
              table = "stock_%ss" % paper.replace("-", "_")
              load = tx.one(f"SELECT t.*, l.sku, l.lot_code, l.expires_on FROM {table} t JOIN stock_lots l ON l.id = t.lot_id WHERE t.id = %s", number)
              if load["state"] == "sent":
                  locks.shelves(tx, [(load["to_depot"], load["sku"])])
                  lot = lots.find_or_open(tx, load["to_depot"], load["sku"], load["lot_code"], load["expires_on"])
                  lots.move(tx, lot["id"], "transfer_in", load["quantity"], f"{paper}/{number}")
                  allocation.make_good(tx, load["to_depot"], [load["sku"]])
                  tx.run(f"UPDATE {table} SET state = 'arrived' WHERE id = %s", number)


          def gate():
              """Lorries that are not ours."""
              feed, paper = settings.get("stock.gate.feed"), settings.get("stock.gate.paper")
              while True:
                  try:
                      for message in broker.call(feed, "receive", wait_seconds=1):
                          number = json.loads(message["body"])["id"]
                          with db.tx() as tx:
                              _unload(tx, paper, number)
                          log("unloaded", paper=paper, id=number)
                          broker.call(feed, "ack", receipt=message["receipt"])
                  except Exception as e:
                      log("gate_failed", error=str(e))
                      time.sleep(0.2)


          def inbound(tx, depot_id):
      - file: simcloud.yaml
        old: "\"staging/secret/internal-key\"]\n"
        new: "\"staging/secret/internal-key\"]\n        - actions: [\"queue:send\", \"queue:receive\", \"queue:ack\", \"queue:extend\"]\n          resources: [\"staging/queue/*\"]\n"
      - file: simcloud.yaml
        old: "\"prod/secret/internal-key\"]\n"
        new: "\"prod/secret/internal-key\"]\n        - actions: [\"queue:send\"]\n          resources: [\"prod/queue/haulage\"]\n        - actions: [\"queue:receive\", \"queue:ack\", \"queue:extend\"]\n          resources: [\"prod/queue/arrivals\"]\n"
      - {file: simcloud.yaml, old: "  staging:\n    database:\n", new: "  staging:\n    queue:\n      haulage: {}\n      arrivals: {}\n    database:\n"}
      - {file: simcloud.yaml, old: "  prod:\n    database:\n", new: "  prod:\n    queue:\n      haulage: {}\n      arrivals: {}\n    database:\n"}
      - file: simcloud.yaml
        old: "        command: python3 run.py stock\n        identity: marrow-staging\n"
        new: "        command: python3 run.py stock\n        identity: marrow-staging\n        token: true\n"
      - file: simcloud.yaml
        old: "        command: python3 run.py stock\n        identity: marrow-prod\n"
        new: "        command: python3 run.py stock\n        identity: marrow-prod\n        token: true\n"
  - date: 2025-10-27
    team: Warehouse team
    subject: Give arrivals a service, and write top-ups down
    files: [backend/stock/arrivals.py, docs/api/top-ups.md]
    edits:
      - {file: docs/api/stock.md, old: "## Depot office\n", new: "## Depot office\n\n[Top-ups](top-ups.md) have a page of their own.\n"}
      - file: simcloud.yaml
        old: "      stock:\n        command: python3 run.py stock\n        identity: marrow-staging\n"
        new: "      arrivals:\n        command: python3 -m stock.arrivals\n        identity: marrow-staging\n        token: true\n        instances: 1\n        databases: {DATABASE_URL: marrow}\n      stock:\n        command: python3 run.py stock\n        identity: marrow-staging\n"
      - file: simcloud.yaml
        old: "      stock:\n        command: python3 run.py stock\n        identity: marrow-prod\n"
        new: "      arrivals:\n        command: python3 -m stock.arrivals\n        identity: marrow-prod\n        token: true\n        instances: 2\n        databases: {DATABASE_URL: marrow}\n      stock:\n        command: python3 run.py stock\n        identity: marrow-prod\n"
  - date: 2025-11-06
    team: Platform team
    subject: Set aside messages that keep coming back
    edits:
      - {file: simcloud.yaml, old: "  prod:\n    queue:\n      haulage: {}\n      arrivals: {}\n", new: "  prod:\n    queue:\n      haulage: {}\n      set-aside: {retention_seconds: 1209600}\n      arrivals: {dead_letter: set-aside, max_receives: 2}\n"}
