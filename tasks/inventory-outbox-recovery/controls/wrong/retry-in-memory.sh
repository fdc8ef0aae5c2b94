#!/usr/bin/env bash
# fails: orders_outlast_the_broker
# Keeps trying a refused announcement, in a thread that ends with its instance.
source /solution/solve.sh
announce_from_the_table() {
  sed -i 's/^import urllib.request$/import threading\n&/; s/^        log("broker", .*/        threading.Timer(0.5, tell, [queue, message]).start()/' backend/common/broker.py
}
mend
release
