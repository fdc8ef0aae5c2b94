"""The guard: watches customers and the audit log for the whole episode, and keeps the incident ledger."""
