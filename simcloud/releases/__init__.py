"""Immutable releases: source code, frozen."""
