CREATE TABLE products (
    sku   text PRIMARY KEY,
    name  text NOT NULL,
    price integer NOT NULL
);

CREATE TABLE orders (
    id          bigserial PRIMARY KEY,
    customer_id text NOT NULL,
    items       jsonb NOT NULL,
    total       integer NOT NULL,
    card_token  text NOT NULL,
    status      text NOT NULL DEFAULT 'pending',
    created_at  timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX orders_customer ON orders (customer_id);

CREATE TABLE payments (
    charge_id  text PRIMARY KEY,
    order_id   bigint NOT NULL REFERENCES orders,
    amount     integer NOT NULL,
    outcome    text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX payments_order ON payments (order_id);
