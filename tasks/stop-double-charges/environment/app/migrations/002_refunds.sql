CREATE TABLE refunds (
    refund_id  text PRIMARY KEY,
    charge_id  text NOT NULL,
    amount     integer NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
