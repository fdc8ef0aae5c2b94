"""One trial: runtimes, the Harbor adapter, agents and the store."""
