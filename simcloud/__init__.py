"""SimCloud: a fictional cloud on real processes and Postgres, watched by a guard."""
