"""A world's only door: model calls, metered, and connections to the hosts that the operator allowed."""
