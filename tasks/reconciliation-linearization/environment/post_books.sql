-- The journal that the invoices and payments imply, and October's locks.
INSERT INTO journal_entries (id, tenant_id, posted_on, currency, event, source_id, memo)
SELECT id * 3, tenant_id, issued_on, currency, 'invoice', id, number FROM ledger_invoices
UNION ALL
SELECT id * 3 + 1, NULL, received_on, currency, 'payment_received', id, reference FROM ledger_payments
UNION ALL
SELECT id * 3 + 2, tenant_id, received_on, currency, 'payment_identified', id, reference FROM ledger_payments
WHERE tenant_id IS NOT NULL;

INSERT INTO journal_lines
SELECT id * 3, nominal, net * sign FROM ledger_invoices, (VALUES ('1100', 1), ('4000', -1)) AS sides (nominal, sign)
UNION ALL
SELECT id * 3 + 1, nominal, amount * sign FROM ledger_payments, (VALUES ('1200', 1), ('1900', -1)) AS sides (nominal, sign)
UNION ALL
SELECT id * 3 + 2, nominal, amount * sign FROM ledger_payments, (VALUES ('1900', 1), ('1100', -1)) AS sides (nominal, sign)
WHERE tenant_id IS NOT NULL;

INSERT INTO ledger_month_locks (tenant_id, month_end, closing_balance, locked_by, locked_at)
SELECT tenant_id, '2025-10-31', coalesce(sum(amount) FILTER (WHERE posted_on <= '2025-10-31'), 0), 2, '2025-11-05 10:00Z'
FROM journal_entries JOIN journal_lines ON entry_id = id WHERE nominal = '1100' GROUP BY 1;
