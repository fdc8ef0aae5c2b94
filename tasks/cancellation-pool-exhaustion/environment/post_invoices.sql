-- The journal agrees with the invoices that were loaded.
INSERT INTO journal_entries (id, tenant_id, posted_on, currency, event, source_id, memo)
SELECT id, tenant_id, issued_on, currency, 'invoice', id, number FROM ledger_invoices;

INSERT INTO journal_lines
SELECT id, nominal, net * sign FROM ledger_invoices, (VALUES ('1100', 1), ('4000', -1)) AS sides (nominal, sign);
