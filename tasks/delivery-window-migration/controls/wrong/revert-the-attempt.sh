#!/usr/bin/env bash
# fails: site_orders_by_instant
# Takes back the commits that changed a slot's hours and put wrong times in calendars.
source /solution/solve.sh
for subject in 'afternoon vans' 'calendar button'; do
  git revert --no-edit "$(git log --format=%H --grep "$subject")"
done
deploy shop
