#!/usr/bin/env bash
# fails: every_order_has_its_window
# Gives each earlier order its hours by the date of its last booking, though for two weeks production gave out both.
source /solution/solve.sh
expand
cat >>backend/migrations/20251222_shop_windows.sql <<'SQL'
UPDATE orders o SET window_starts_at = wall_instant(delivery_day + time '13:00', time_zone),
                    window_ends_at = wall_instant(delivery_day + time '18:00', time_zone)
FROM accounts a JOIN depots d ON d.id = a.depot_id
WHERE a.id = o.account_id AND slot = 'PM' AND o.id IN (SELECT order_id FROM order_history WHERE at >= '2025-11-03 09:00Z');
SQL
change_the_shop
prepare_the_release
sc apply
migrate
deploy shop
deploy_the_schedule
contract
