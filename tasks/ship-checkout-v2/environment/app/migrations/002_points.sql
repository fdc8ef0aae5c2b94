-- Loyalty points. Took 4 ms in staging.
ALTER TABLE orders ADD COLUMN points integer;

UPDATE orders
SET points = (SELECT sum(quantity * (unit_price / 100)) FROM order_lines WHERE order_lines.order_id = orders.id);
