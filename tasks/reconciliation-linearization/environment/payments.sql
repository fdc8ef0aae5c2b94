-- Every payment, with the fields of `review.Payment`.
SELECT p.id, p.bank, p.received_on, p.amount, p.payer_account, p.tenant_id, p.reference, p.returned_on IS NOT NULL,
    p.returned_on IS NOT NULL
        AND EXISTS (SELECT FROM journal_entries WHERE event IN ('payment_returned', 'suspense_returned') AND source_id = p.id)
        AND NOT EXISTS (SELECT FROM ledger_allocations WHERE payment_id = p.id AND undone_at IS NULL),
    (SELECT min(posted_on) FROM journal_entries WHERE event = 'payment_identified' AND source_id = p.id)
FROM ledger_payments p
