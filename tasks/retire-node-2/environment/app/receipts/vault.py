import os
import sqlite3
import threading

from receipts import web


class Vault:
    def __init__(self, path):
        self.lock = threading.Lock()
        self.db = sqlite3.connect(path, check_same_thread=False)
        self.db.execute("CREATE TABLE IF NOT EXISTS receipts (id text PRIMARY KEY, signed_by text NOT NULL)")

    def route(self, method, path, body):
        with self.lock, self.db:
            if path == "/dump":
                self.db.executemany("INSERT OR IGNORE INTO receipts VALUES (?, ?)", body.items())
                return 200, dict(self.db.execute("SELECT * FROM receipts")) if method == "GET" else {}
            receipt = path.removeprefix("/k/")
            if method == "PUT":
                self.db.execute("INSERT OR IGNORE INTO receipts VALUES (?, ?)", (receipt, body["signed_by"]))
            row = self.db.execute("SELECT signed_by FROM receipts WHERE id = ?", (receipt,)).fetchone()
            return (200, {"signed_by": row[0]}) if row else (404, {})


if __name__ == "__main__":
    web.serve(7000, Vault(os.environ.get("VAULT_FILE", "/data/vault.db")).route)
