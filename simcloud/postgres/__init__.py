"""Managed databases on a real Postgres, with no superuser for tenants."""
