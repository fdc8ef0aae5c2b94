-- How many lots have a figure that is not the sum of their movements, or reserve what no order holds.
SELECT count(*) FROM stock_lots l,
LATERAL (
    SELECT coalesce(sum(on_hand), 0) AS on_hand, coalesce(sum(reserved), 0) AS reserved
    FROM stock_movements WHERE lot_id = l.id
) moved,
LATERAL (
    SELECT coalesce(sum(quantity), 0) AS units
    FROM stock_allocations JOIN stock_reservations USING (order_id) WHERE lot_id = l.id AND status = 'held'
) held
WHERE sku <> %s AND (l.on_hand, l.reserved, l.reserved) <> (moved.on_hand, moved.reserved, held.units)
