CREATE TABLE books (isbn text PRIMARY KEY, title text NOT NULL, price integer NOT NULL);

CREATE TABLE orders (
    id          bigserial PRIMARY KEY,
    school      text NOT NULL,
    request_key text NOT NULL,
    total       integer NOT NULL,
    placed_at   timestamptz NOT NULL DEFAULT now(),
    UNIQUE (school, request_key)
);

-- only the monthly invoice run reads these
CREATE TABLE order_lines (
    order_id   bigint NOT NULL,
    isbn       text NOT NULL,
    quantity   integer NOT NULL,
    unit_price integer NOT NULL
);
