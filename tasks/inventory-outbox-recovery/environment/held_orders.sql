-- For each order that holds a reservation of the product: the units that it has, and those that it is short of.
SELECT order_id, coalesce(sum(a.quantity), 0)::integer, l.short
FROM stock_reservations r
JOIN stock_reservation_lines l USING (order_id)
LEFT JOIN stock_allocations a USING (order_id)
WHERE r.status = 'held' AND l.sku = %s
GROUP BY order_id, l.short
