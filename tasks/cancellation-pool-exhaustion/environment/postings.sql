-- What each invoice and credit note did to a tenant's debt, under the day of supply, in the order of posting.
SELECT i.tenant_id || '/' || i.supplied_on, e.id, extract(epoch FROM e.recorded_at)::float8, l.amount
FROM journal_entries e
JOIN journal_lines l ON l.entry_id = e.id AND l.nominal = '1100'
LEFT JOIN ledger_credit_notes c ON e.event = 'credit_note' AND c.id = e.source_id
JOIN ledger_invoices i ON i.id = CASE e.event WHEN 'invoice' THEN e.source_id ELSE c.invoice_id END
WHERE i.tenant_id <> %s
ORDER BY e.id
