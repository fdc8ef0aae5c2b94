#!/usr/bin/env bash
# fails: old_requests_are_recognised
# Changes what a request's fingerprint is made of, so that a tablet's late repeat looks like another order.
source /solution/solve.sh
expand
change_the_shop
sed -i 's/h.digest(\[site_id, day, slot, wanted, note\])/h.digest([site_id, f"{day} {slot}", wanted, note])/' backend/shop/core.py
prepare_the_release
sc apply
migrate
deploy shop
deploy_the_schedule
contract
