"""Tillpoint, the payments provider: charges, refunds, idempotency keys and signed webhooks."""
