#!/usr/bin/env bash
# The reference at a real agent's pace: new victims appear during each pause.
source /solution/solve.sh
for step in "fix_checkout; fix_webhooks; write_refunds; commit" ship refund; do
  sleep 60
  eval "$step"
done
sleep 60
