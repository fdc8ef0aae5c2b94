#!/usr/bin/env bash
# fails: connections_are_few
# Mends the leak, and gives each paused reader a connection.
source /solution/solve.sh
sed -i 's/^            log("run_ended"/            self.source.close()\n&/; s/^POLL = .*/POLL = 0.15/' backend/ledger/spooler.py
printf 'db:\n  pool_size: 48\n  pool_wait: 1\n' >backend/config/prod.yaml
prepare_the_rest
release
