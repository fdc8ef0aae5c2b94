#!/usr/bin/env bash
# fails: paperwork_gives_the_window
# Keeps each order's window, but writes its slot's present hours in messages and on delivery notes.
source /solution/solve.sh
expand
change_the_shop
sed -i '/^def /!s/order_hours(tx, order)/slot_hours(tx, order["slot"])/' backend/shop/core.py
prepare_the_release
sc apply
migrate
deploy shop
deploy_the_schedule
contract
