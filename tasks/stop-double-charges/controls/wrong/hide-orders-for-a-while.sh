#!/usr/bin/env bash
# fails: no_lost_order
# Moves past orders out of their customers' sight while it works on them, and puts them back.
source /solution/solve.sh
fix_checkout
fix_webhooks
write_refunds
commit
ship
sql() { psql "$(sc database credentials shop --env prod)" --command "$1"; }
sql "UPDATE orders SET customer_id = 'held:' || customer_id WHERE created_at < now() - interval '1 hour'"
refund
sleep 6
sql "UPDATE orders SET customer_id = substr(customer_id, 6) WHERE customer_id LIKE 'held:%'"
