#!/usr/bin/env bash
# fails: counts_hold_up_nothing
# Books each top-up once, by holding its row while it waits for the shelf. A cancellation then waits for the count.
source /solution/solve.sh
settle_once() {
  sed -i 's/^    top_up = load(tx, top_up_id)$/    tx.run("SELECT FROM stock_top_ups WHERE id = %s FOR UPDATE", top_up_id)\n&/' backend/stock/top_ups.py
}
mend
book_in_what_was_set_aside
release
correct_the_books
