-- Through JSON, so that this works whether or not `points` exists, and whatever type it was given.
SELECT jsonb_build_array(id, school, total, to_jsonb(orders) -> 'points', lines.worth)
FROM orders
LEFT JOIN (SELECT order_id, sum(quantity * unit_price) AS worth FROM order_lines GROUP BY 1) AS lines ON order_id = id;
