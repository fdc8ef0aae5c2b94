"""The `kubernetes` runtime: a pod for each trial, on a cluster of the user's."""
