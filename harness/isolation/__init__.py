"""Probes that try each boundary of a task's real images, from each place where untrusted code runs."""
