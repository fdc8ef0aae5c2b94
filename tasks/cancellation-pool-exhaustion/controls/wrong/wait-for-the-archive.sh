#!/usr/bin/env bash
# fails: archive_holds_up_nothing
# The reference, but its builders wait for a locked table, and every other run waits for them.
source /solution/solve.sh
add_queue
write_builder
sed -i "s/SET LOCAL lock_timeout = '5ms'; //" backend/ledger/builder.py
use_builder
prepare_the_rest
release
