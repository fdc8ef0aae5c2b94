"""Versioned secrets."""
