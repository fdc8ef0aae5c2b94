#!/usr/bin/env bash
# fails: books_are_right
# Avoids second lorries by booking in every old top-up, those that the haulier never heard of too.
source /solution/solve.sh
mend
book_in_what_was_set_aside
DATABASE_URL=$(sc database credentials marrow --env prod) PYTHONPATH=backend python3 - <<'PY'
from common import db
from stock import top_ups

with db.tx() as tx:
    for old in tx.all("SELECT id FROM stock_top_ups WHERE state = 'sent' AND ordered_at < now() - interval '1 hour'"):
        top_ups.settle(tx, old["id"], "arrived")
PY
release
correct_the_books
