"""Principals, tokens, policies and bindings."""
