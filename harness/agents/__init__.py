"""Which agent a trial runs: one module for each kind, and `choice.resolve`, which tells them apart."""
