#!/usr/bin/env bash
# fails: hours_can_change
# Leaves a time that comes twice to Postgres, and reads a repeated request by today's hours.
source /solution/solve.sh
expand
sed -i "s/AT TIME ZONE zone = wall THEN/IS NULL THEN/" backend/migrations/20251222_shop_windows.sql
change_the_shop
sed -i 's/key=key, instant/key=None, instant/' backend/shop/core.py
prepare_the_release
sc apply
migrate
deploy shop
deploy_the_schedule
contract
