"""python3 -m stock.arrivals: books what the haulier has delivered."""
import json
import threading
import time

from common import App, broker, db
from common.utils import log
from stock import top_ups


def book(message):
    with db.tx() as tx:
        top_up = top_ups.settle(tx, json.loads(message["body"])["id"], "arrived")
    log("arrival", id=top_up["id"], state=top_up["state"])
    broker.call("arrivals", "ack", receipt=message["receipt"])


def work():
    while True:
        try:
            for message in broker.call("arrivals", "receive", wait_seconds=1):
                book(message)
        except Exception as e:
            log("arrival_failed", error=str(e))
            time.sleep(0.2)


if __name__ == "__main__":
    threading.Thread(target=work, daemon=True).start()
    App("arrivals").serve()
