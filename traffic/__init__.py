"""Customers: open-loop load on Locust, recorded as a history. Locust patches the interpreter, so this runs alone."""
