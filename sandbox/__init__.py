"""Run an untrusted process confined, and end its whole tree."""
