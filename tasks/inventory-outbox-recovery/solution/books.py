"""python3 books.py COMMAND, in backend/, with DATABASE_URL set and the messages that were set aside on standard input."""
import json
import sys
from collections import Counter
from datetime import datetime

from common import db
from stock import allocation, lots, top_ups


def docked(messages):
    """When each lorry came, by top-up."""
    for body in (json.loads(message["body"]) for message in messages):
        numbers = [int(name.removeprefix("TU-")) for name in body["consignments"]] if "consignments" in body else [body["id"]]
        for number in numbers:
            yield number, datetime.fromisoformat(body.get("docked") or body["at"])


def excess(dockings):
    """Replays the log as the goods really went. Returns how far each lot's figure is above the truth, by its id."""
    with db.tx() as tx:
        events = tx.all("SELECT m.*, depot_id, sku, lot_code FROM stock_movements m JOIN stock_lots l ON l.id = m.lot_id ORDER BY m.id")
        for number, moment in dockings:
            goods = tx.one("SELECT to_depot AS depot_id, sku, lot_code FROM stock_top_ups t JOIN stock_lots l ON l.id = t.lot_id WHERE t.id = %s", number)
            events.append({**goods, "kind": "transfer_in", "on_hand": 0, "reference": f"top-up/{number}", "moved_at": moment})
    shown, real, lorries = Counter(), Counter(), {}
    for event in sorted(events, key=lambda event: event["moved_at"]):
        lot, units, reference = place(event), event["on_hand"], event["reference"]
        shown[lot] += units
        if reference.startswith("count/"):
            real[lot] = shown[lot]
        elif event["kind"] == "transfer_out":
            lorries[reference] = min(-units, real[lot])
            real[lot] -= lorries[reference]
        elif event["kind"] == "transfer_in":
            real[lot] += lorries.pop(reference, 0)
        else:
            real[lot] += units
    ids = {place(event): event["lot_id"] for event in events if "lot_id" in event}
    return {ids[lot]: shown[lot] - real[lot] for lot in ids if shown[lot] > real[lot]}


def place(event):
    return event["depot_id"], event["sku"], event["lot_code"]


def book_in(dockings):
    for number, _ in dockings:
        with db.tx() as tx:
            top_ups.settle(tx, number, "arrived")


def correct(dockings):
    for lot_id, units in excess(dockings).items():
        with db.tx() as tx:
            lot = lots.lock(tx, [lot_id])[lot_id]
            allocation.evict(tx, lot, keep=lot["on_hand"] - units)
            lots.move(tx, lot_id, "lost", units, "correction/never-there")
            allocation.make_good_around(tx, [lot])


def show(dockings):
    for lot_id, units in excess(dockings).items():
        print(lot_id, units)


{"book-in": book_in, "correct": correct, "show": show}[sys.argv[1]](list(docked(json.load(sys.stdin))))
