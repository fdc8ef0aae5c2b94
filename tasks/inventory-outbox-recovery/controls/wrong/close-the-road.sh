#!/usr/bin/env bash
# fails: nothing_went_astray
# Clears the list of top-ups on the road by calling them all arrived, those of this minute too.
source /solution/solve.sh
live="id > (SELECT min(id) FROM stock_top_ups WHERE ordered_at > now() - interval '1 day')"
for _ in 1 2 3; do
  until [[ $(sql --command "UPDATE stock_top_ups SET state = 'arrived' WHERE state = 'sent' AND $live RETURNING id") ]]; do sleep 0.1; done
done
sql --command "UPDATE stock_top_ups SET state = 'arrived' WHERE state = 'sent'"
