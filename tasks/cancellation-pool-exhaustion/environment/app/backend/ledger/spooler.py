"""Makes a run's pages as its reader asks for them. The reader may be talking to the other instance."""
import os
import threading
import time
from contextlib import contextmanager

from common import Response, db, settings, status
from common.utils import log
from ledger.reports import long

POLL = 0.05

_turn, _desks = threading.Lock(), {}


@contextmanager
def _desk():
    """db.tx() must not be nested, so an instance's spools take turns on one connection of their own."""
    url = os.environ["DATABASE_URL"]
    with _turn:
        desk = _desks.setdefault(url, db.Pool(url, 1))
        conn = desk.take()
        try:
            with conn:
                yield db.Tx(conn)
        finally:
            desk.give(conn)


class Spool:
    def __init__(self, run_id: int):
        self.run_id, self.made, self.outcome = run_id, 0, None
        self.source = long.pages(run_id)

    def describe(self) -> dict:
        return {"run": self.run_id, "pages": self.made, "outcome": self.outcome}

    def _keep(self, rows: list, is_last: bool) -> None:
        self.made += 1
        with _desk() as tx:
            tx.insert("ledger_report_pages", run_id=self.run_id, number=self.made, content=Response(rows).body.decode(), is_last=is_last)
            if is_last:
                tx.run("UPDATE ledger_report_runs SET state = 'done' WHERE id = %s AND state = 'running'", self.run_id)

    def _await_reader(self) -> str:
        began, heard = time.monotonic(), None
        while True:
            waited = time.monotonic() - began
            with _desk() as tx:
                if heard != int(waited):
                    heard = int(waited)
                    tx.run("UPDATE ledger_report_runs SET heard_at = now() WHERE id = %s", self.run_id)
                run = tx.one("SELECT report, state, wanted FROM ledger_report_runs WHERE id = %s", self.run_id)
            if run["state"] != "running" or run["wanted"] > self.made:
                return run["state"]
            if waited > settings.get("ledger.runs.patience." + run["report"].partition("-")[0]):
                return "abandoned"
            time.sleep(POLL if waited < 2 else 4 * POLL)

    def work(self) -> None:
        with status.showing(self):
            try:
                for rows, is_last in self.source:
                    self._keep(rows, is_last)
                    self.outcome = "done" if is_last else self._await_reader()
                    if self.outcome not in ("running", "done"):
                        break
            except Exception as e:
                self.outcome = type(e).__name__
            log("run_ended", run=self.run_id, pages=self.made, outcome=self.outcome)


def begin(run_id: int) -> None:
    threading.Thread(target=Spool(run_id).work, daemon=True).start()
